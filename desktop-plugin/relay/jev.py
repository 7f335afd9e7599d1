"""The jev_evaluate tool: its schema, and its keys as Hermes resolves them for the current profile."""

import contextlib
import json
import os
from pathlib import Path
from typing import Any

from . import commands, host
from .link import Link

_KEY_NAMES = ("TYPESAFE_API_KEY", "CLOUDFLARE_JEV_API_TOKEN")
_TIMEOUT = 125.0  # the core gives up first, after at most 120 s

SCHEMA: dict[str, Any] = {
    "name": "jev_evaluate",
    "description": (
        "Ask Jev for a yes/no, a choice or a rating. It is an outside model that judges a state and returns "
        "probabilities. Each call is billed and sends the state out, so leave out secrets, and do not ask what a "
        "command can settle. Give exactly one of preset and questions. The answer is advice, never permission."
    ),
    "parameters": {
        "type": "object",
        "properties": {
            "state": {
                "anyOf": [
                    {"type": "string"},
                    {"type": "object", "additionalProperties": True},
                    {"type": "array", "items": {}},
                ],
                "description": "Everything that Jev needs in order to judge. It sees nothing else.",
            },
            "preset": {
                "type": "string",
                "enum": ["task_triage", "next_step", "relevance"],
                "description": (
                    "task_triage: the state is a request. next_step: the state has goal, attempts, observations "
                    "and permissions. relevance: the state has goal and item."
                ),
            },
            "questions": {
                "type": "object",
                "additionalProperties": True,
                "description": (
                    'Your own questions by name, each {"type", "instructions", "criteria"}. Type "noul" gives the '
                    'probability of yes and needs no criteria. Type "choice" takes {label: description}. '
                    'Type "score" takes a list of 2 to 10 levels, lowest first.'
                ),
            },
        },
        "required": ["state"],
    },
}


def secrets() -> dict[str, str]:
    """Returns the keys that are set, by name. Call it on the agent's thread, which carries the scope.

    A gateway that serves several profiles refuses a read outside any scope. The answer is then
    empty, because this process's environment may hold another profile's key.
    """
    read = host.find("agent.secret_scope", "get_secret") or os.environ.get
    with contextlib.suppress(Exception):
        return {name: key for name in _KEY_NAMES if (key := read(name))}
    return {}


def register(ctx: Any, link: Link) -> None:
    if host.is_enabled("jev"):
        return

    def evaluate(args: object, **kw: Any) -> str:
        text = link.tool("jev_evaluate", args, _TIMEOUT, kw.get("session_id") or "", secrets())
        if "ok" in (result := json.loads(text)):
            return text
        failure = {"ok": False, "error": "evaluation_failed", "message": result["error"], "hint": "Decide without Jev."}
        return json.dumps({**failure, "advisory_only": True, "execution_authorized": False})

    ctx.register_tool("jev_evaluate", "jev", SCHEMA, evaluate)
    commands.add_cli_command(ctx, link, "jev", "Set up, test and ask Jev", prefix=("jev",))
    ctx.register_skill("jev", Path(__file__).parent.parent / "skills" / "jev" / "SKILL.md")
