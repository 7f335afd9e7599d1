"""Times tool calls through Hermes's own dispatch, with whichever plugins its home enables. Prints JSON."""

import importlib
import json
import sys
import time
from typing import Any

from hermes_cli import plugins

CALLS_PER_TURN = 20
BIG = "".join(f"line {i}: the quick brown fox jumps over the lazy dog\n" for i in range(1000))[:50_000]


def time_loading() -> float:
    """Times Lookout's part of the discovery, whose whole varies by more than that."""
    for module in ("hermes_cli.main", "hermes_cli.commands"):  # the chat and the gateway load these in any case
        importlib.import_module(module)
    manager, micros = plugins.get_plugin_manager(), {}
    load = manager._load_plugin

    def timed_load(manifest: Any) -> None:
        start = time.perf_counter()
        load(manifest)
        micros[manifest.name] = (time.perf_counter() - start) * 1e6

    manager._load_plugin = timed_load
    plugins.discover_plugins()
    return micros.get("lookout", 0.0)


def time_calls(case: str, turns: int) -> list[float]:
    from model_tools import handle_function_call
    from tools.registry import registry

    tool = "write_file" if case == "arguments" else "terminal"
    result = json.dumps({"output": BIG if case == "result" else "3 files", "exit_code": 0, "error": None})
    registry.get_entry(tool).handler = lambda *_args, **_kwargs: result  # only the dispatch is timed
    micros = []
    for turn in range(turns):
        name = f"{case}-{time.time()}-{turn}"
        ids: dict[str, Any] = {"session_id": name, "task_id": name, "turn_id": name}
        plugins.invoke_hook("pre_llm_call", user_message="Count the files.", model="m", platform="cli", **ids)
        for call in range(CALLS_PER_TURN):
            args = {"path": f"{call}.txt", "content": BIG} if case == "arguments" else {"command": f"ls dir{call}"}
            start = time.perf_counter()
            handle_function_call(tool, args, tool_call_id=f"c{call}", api_request_id=f"r{call}", **ids)
            micros.append((time.perf_counter() - start) * 1e6)
        plugins.invoke_hook("on_session_end", completed=True, **ids)
    return micros[CALLS_PER_TURN:]  # the first turn warms up


if __name__ == "__main__":
    times = {"loading": [time_loading()]}
    times.update({case: time_calls(case, int(sys.argv[1])) for case in ("small", "result", "arguments")})
    print(json.dumps(times))
