"""Hermes's side of a rewrite, under releases whose internals have moved or gone."""

import sys
import types

import pytest


@pytest.fixture
def install(host, monkeypatch, tmp_path):
    """Returns a function that adds one of Hermes's modules. The user's home is tmp_path."""
    monkeypatch.setenv("HOME", str(tmp_path))
    host.module("host").find.cache_clear()
    return lambda name, **members: monkeypatch.setitem(sys.modules, name, types.SimpleNamespace(**members))


def test_nothing_is_rewritten_without_hermess_checks(host, install):
    install("hermes_cli.config", load_config=dict)
    assert "could not be consulted" in host.module("rtk").objection("git status", "rtk git status")


def test_checks_are_found_where_newer_releases_keep_them(host, install, monkeypatch, tmp_path):
    monkeypatch.setattr(host.module("rtk"), "_LOGIN_WAIT_SECONDS", 60)
    (tmp_path / ".profile").write_text("alias du='du -k'\ndocker() { podman; }\n")
    install("hermes_cli.config", load_config=lambda: {"approvals": {"deny": ["Git Push*", 7]}})
    install(
        "tools.approval_detection",
        detect_hardline_command=lambda command: (command == "halt", None),
        detect_dangerous_command=lambda command: (command == "rtk ls", None, None),
    )
    objection = host.module("rtk").objection
    reasons = {
        command: objection(command, f"rtk {command}")
        for command in ("git status", "halt", "ls", "git push origin", "curl https://example.test", "du", "docker ps")
    }
    assert reasons.pop("git status") is None
    for reason, word in zip(
        reasons.values(), ("never allows", "dangerous", "deny", "URL", "alias", "function"), strict=True
    ):
        assert word in reason


def test_the_path_follows_the_start_up_files_and_then_the_session(host, install, monkeypatch, tmp_path):
    rtk, sessions = host.module("rtk"), {}
    monkeypatch.setattr(rtk, "_LOGIN_WAIT_SECONDS", 60)
    install("tools.terminal_tool", get_active_env=sessions.get)
    (tmp_path / ".profile").write_text('echo Welcome; export PATH="/my tools:$PATH"\n')
    assert rtk.shell("task")["path"].startswith("/my tools:")

    (tmp_path / "snapshot").write_text('declare -x MANPATH="/man"\ndeclare -x PATH="/changed"\n')
    sessions["task"] = types.SimpleNamespace(_snapshot_path=tmp_path / "snapshot")
    assert rtk.shell("task")["path"] == "/changed"
