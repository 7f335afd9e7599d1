"""The router's two tools and /rariflat, under Rariflat's names."""

from collections.abc import Callable
from typing import Any

from . import commands, host
from .link import Link

SCHEMAS: tuple[dict[str, Any], ...] = (
    {
        "name": "rariflat_route",
        "description": (
            "Recommend which tool to use for a task. Ranks the tools used so far by task fit, reliability, rarity "
            "and restraint. It runs nothing, and `best` is null when no tool fits."
        ),
        "parameters": {
            "type": "object",
            "properties": {"task": {"type": "string", "description": "What is to be done, in a sentence."}},
            "required": ["task"],
        },
    },
    {
        "name": "rariflat_status",
        "description": "List how often each tool has succeeded and failed. Also says whether the streak guard is on.",
        "parameters": {"type": "object", "properties": {}},
    },
)


def _handler(link: Link, name: str) -> Callable[..., str]:
    def handle(args: object = None, **context: Any) -> str:
        return link.tool(name, args, session=str(context.get("session_id") or ""))

    return handle


def register(ctx: Any, link: Link) -> None:
    if host.is_enabled("rariflat"):
        return
    for schema in SCHEMAS:
        name = schema["name"]
        ctx.register_tool(name=name, toolset="rariflat", schema=schema, handler=_handler(link, name))
    commands.add_slash_command(ctx, link, "rariflat", "How reliable each tool has been", "[guard on|off] [reset]")
