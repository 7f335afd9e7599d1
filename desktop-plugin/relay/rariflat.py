"""Tools and commands."""

from typing import Any

from .link import Link


def register(ctx: Any, link: Link) -> None:
    pass
