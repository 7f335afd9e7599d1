"""Fills the state.db of the current Hermes home with invented sessions, in the schema that Hermes itself creates."""

import json
import os
import sqlite3
import sys
import time
from collections.abc import Iterator

from hermes_state import SessionDB

CALLS = 8
LISTING = "".join(f"src/module_{i}.py: {i * 37} lines\n" for i in range(30))


def messages(n: int) -> Iterator[tuple[str, str, str | None, str | None, str | None]]:
    yield "user", f"Find out why report {n} is slow, and fix it.", None, None, None
    for i in range(CALLS):
        function = {"name": "terminal", "arguments": json.dumps({"command": f"grep -rn report_{n} src/part{i} | head"})}
        yield "assistant", "", json.dumps([{"id": f"c{i}", "type": "function", "function": function}]), None, None
        yield (
            "tool",
            json.dumps({"output": f"{i}\n{LISTING}", "exit_code": 0, "error": None}),
            None,
            f"c{i}",
            "terminal",
        )
    yield "assistant", "The report reads its table once per row. I have not changed anything yet.", None, None, None


def fill(count: int) -> None:
    SessionDB().close()
    with sqlite3.connect(os.path.join(os.environ["HERMES_HOME"], "state.db")) as db:
        for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'").fetchall():
            db.execute(f"DROP TRIGGER {name}")  # Hermes's search index is slow to fill, and nobody reads it here
        for n in range(count):
            session, start = f"session_{n}", time.time() - 86_400 + n * 80_000 / count
            db.execute(
                "INSERT INTO sessions (id, source, model, started_at, ended_at, message_count, input_tokens)"
                " VALUES (?, 'cli', 'm', ?, ?, ?, 9000)",
                (session, start, start + 30, 2 * CALLS + 2),
            )
            db.executemany(
                "INSERT INTO messages (session_id, timestamp, role, content, tool_calls, tool_call_id, tool_name)"
                " VALUES (?, ?, ?, ?, ?, ?, ?)",
                [(session, start + i, *row) for i, row in enumerate(messages(n))],
            )
    db.close()


if __name__ == "__main__":
    fill(int(sys.argv[1]))
