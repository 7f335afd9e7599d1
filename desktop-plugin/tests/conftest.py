"""A stand-in for the Hermes releases that cannot be installed, around the real plugin and a real core."""

import contextvars
import importlib
import importlib.util
import inspect
import json
import os
import shutil
import subprocess
import sys
import tempfile
import types
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

PLUGIN = Path(__file__).parent.parent


class Host:
    """Acts as Hermes 0.21 and later: hooks run on worker threads, and one that raises blocks its tool."""

    def __init__(self, root):
        self.root = root
        self.home = contextvars.ContextVar("home", default=root)
        self.reviewing = contextvars.ContextVar("reviewing", default=False)
        self.hooks, self.tools, self.commands = {}, {}, {}
        self.cron = None
        self.llm = None
        self.workers = ThreadPoolExecutor(16)
        self._calls = 0

    def register_hook(self, name, callback):
        assert any(p.kind is p.VAR_KEYWORD for p in inspect.signature(callback).parameters.values())
        self.hooks.setdefault(name, []).append(callback)

    register_middleware = register_hook

    def register_tool(self, name, toolset, schema, handler, **_):
        self.tools[name] = handler

    def register_command(self, name, handler, **_):
        self.commands[name] = handler

    def register_cli_command(self, *_, **__):
        pass

    register_skill = register_cli_command

    def current_cron_execution(self):
        return self.cron

    def fire(self, hook, **kwargs):
        """Returns the first answer of the hook's callbacks."""
        answers = [
            self.workers.submit(contextvars.copy_context().run, callback, from_the_future=1, **kwargs).result(30)
            for callback in self.hooks[hook]
        ]
        return next((answer for answer in answers if answer is not None), None)

    def turn(self, turn_id, calls, answer, **ids):
        """Plays a turn of (tool, args, result) calls, and returns the reply."""
        ids = {"session_id": "s-" + turn_id, "task_id": "task", "turn_id": turn_id, "platform": "cli", **ids}
        self.fire("pre_llm_call", user_message="Fix it.", **ids)
        for call in calls:
            self.call(*call, **ids)
        reply = self.fire("transform_llm_output", response_text=answer, **ids)
        self.fire("on_session_end", completed=True, failed=False, turn_exit_reason="done", **ids)
        return reply or answer

    def call(self, tool, args, result, **ids):
        """Runs a tool in the newer order: post_tool_call comes last, and sees the transformed result."""
        self._calls += 1
        ids = {"tool_name": tool, "tool_call_id": f"call-{self._calls}", "api_request_id": "r", **ids}
        args = (self.fire("tool_request", args=args, **ids) or {"args": args})["args"]
        assert self.fire("pre_tool_call", args=args, **ids) is None
        result = json.dumps(result) if isinstance(result, dict) else result
        result = self.fire("transform_tool_result", args=args, result=result, **ids) or result
        self.fire("post_tool_call", args=args, result=result, status="error", **ids)

    def lookout(self, *args):
        env = {"PATH": os.environ["PATH"], "HOME": str(self.root), "HERMES_HOME": str(self.root)}
        done = subprocess.run([os.environ["LOOKOUT_BIN"], *args], env=env, capture_output=True, check=True, timeout=60)
        return json.loads(done.stdout) if "--json" in args else None

    def runs(self):
        """Returns the runs with their steps, oldest first."""
        return [self.lookout("show", run["id"], "--json") for run in reversed(self.lookout("runs", "--json"))]

    def module(self, name):
        return importlib.import_module(f"plugin_under_test.relay.{name}")


@pytest.fixture
def host(monkeypatch):
    """A host that has loaded the plugin. No core runs yet."""
    host = Host(Path(tempfile.mkdtemp(prefix="host-")))
    monkeypatch.setenv("LOOKOUT_PATIENCE", "20")
    monkeypatch.delenv("LOOKOUT_HOME", raising=False)
    for name, members in {
        "hermes_constants": {"get_hermes_home": host.home.get},
        "tools.skill_provenance": {"is_background_review": host.reviewing.get},
    }.items():
        monkeypatch.setitem(sys.modules, name, types.SimpleNamespace(**members))
    spec = importlib.util.spec_from_file_location("plugin_under_test", PLUGIN / "__init__.py")
    plugin = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(plugin)
    core = host.module("core").Core
    core.binary = lambda _: os.environ["LOOKOUT_BIN"]
    plugin.register(host)
    yield host
    core.binary = lambda _: None  # the writer thread outlives the test
    host.lookout("stop")
    shutil.rmtree(host.root)
    for name in [name for name in sys.modules if name.startswith(spec.name)]:
        del sys.modules[name]
