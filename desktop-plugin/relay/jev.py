"""The jev_evaluate tool: its schema, and its keys as Hermes resolves them for the current profile."""

import contextlib
import importlib
import os
from typing import Any

_KEY_NAMES = ("TYPESAFE_API_KEY", "CLOUDFLARE_JEV_API_TOKEN")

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

UNREACHABLE: dict[str, Any] = {
    "ok": False,
    "error": "evaluation_failed",
    "message": "Lookout's core did not answer.",
    "hint": "Decide without Jev. `lookout doctor` says what is wrong.",
    "advisory_only": True,
    "execution_authorized": False,
}


def secrets() -> dict[str, str]:
    """Return the keys that are set, by name. Call it on the agent's thread, which carries the scope.

    A gateway that serves several profiles refuses a read outside any scope. The answer is then
    empty, because this process's environment may hold another profile's key.
    """
    try:
        read = importlib.import_module("agent.secret_scope").get_secret
    except ImportError:
        read = os.environ.get  # a Hermes without scopes has one profile to a process
    with contextlib.suppress(Exception):
        return {name: key for name in _KEY_NAMES if (key := read(name))}
    return {}
