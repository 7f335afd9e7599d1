"""Asks the core before and after each tool call, and applies its advice."""

import json
import os
import time
from dataclasses import dataclass
from typing import Any

from . import host, rtk
from .link import ASK_TIMEOUT, Link
from .payload import Message, clip, text_of
from .recording import Turns, call_key
from .safety import Recent, contained

NOTE_KEY = "lookout_note"
NOTE_MARK = "\n\n[Lookout: "
RTK_TIMEOUT = 2.5
START_TIMEOUT = 1.0
PATH_TOOLS = frozenset(("terminal", "read_file", "write_file", "patch", "search_files"))

_working_folder = contained(host.working_folder)


@dataclass(slots=True)
class _Pending:
    """Advice that the middleware got, and that pre_tool_call has yet to finish."""

    advice: Message
    args: Message


class _Steering:
    def __init__(self, link: Link) -> None:
        self._link = link
        self._turns: Recent[Message] = Recent()  # what each turn's moments share
        self._opening: Recent[object] = Recent()  # records that wait for their turn's first step
        self._pending: Recent[_Pending] = Recent()
        self._rtk: dict[str, bool] = {}  # by home, from the core's first reply on
        self._has_waited = False

    def _moment(self, kw: Message, **fields: Any) -> Message:
        turn, tool = kw.get("turn_id"), kw.get("tool_name")
        moment = {"session": kw.get("session_id"), "turn": turn, "call": kw.get("tool_call_id"), "tool": tool}
        if tool in PATH_TOOLS:
            moment["shell"] = _shell(kw.get("task_id"), turn)
        return {**moment, **(self._turns.get(turn) or {}), **fields}

    def _ask(self, op: str, moment: Message, schema: object = None, timeout: float = ASK_TIMEOUT) -> Message:
        reply = self._link.ask(op, moment, schema, timeout)
        if reply and op != "after":
            self._rtk[host.home()] = reply.get("rtk") is True
        return dict(reply.get("advice") or {})

    def _record(self, kw: Message, interventions: object) -> None:
        if interventions:
            ids = {"session": kw.get("session_id"), "turn": kw.get("turn_id"), "call": kw.get("tool_call_id")}
            self._link.tell("steered", interventions=interventions, **ids)

    def _share(self, kw: Message, **fields: Any) -> None:
        can_approve = host.find("hermes_cli.plugins", "resolve_pre_tool_block") is not None
        shared = {"model": kw.get("model"), "source": kw.get("platform"), "can_approve": can_approve}
        self._turns.put(kw.get("turn_id"), {**shared, **fields})

    def turn_start(self, kw: Message) -> Message | None:
        self._share(kw)
        prompt = clip(text_of(kw.get("user_message")))
        moment = self._moment(kw, prompt=prompt, first_turn=bool(kw.get("is_first_turn")))
        asked_at = time.monotonic()
        advice = self._ask("turn", moment)
        if not self._rtk and self._await_core(asked_at):
            advice = self._ask("turn", moment)
        self._opening.put(kw.get("turn_id"), advice.get("record"))
        note = advice.get("note")
        return {"context": note} if note and isinstance(note, str) else None

    def _await_core(self, asked_at: float) -> bool:
        """Waits, once in a process's life, for a core that this very turn has to start. A frozen one is not awaited."""
        first, self._has_waited = not self._has_waited, True
        is_absent = time.monotonic() - asked_at < ASK_TIMEOUT or self._link.core.starting
        return first and is_absent and bool(self._link.ask_in_order("sync", START_TIMEOUT))

    def model_call(self, kw: Message) -> None:
        size = {"messages": kw.get("message_count"), "chars": kw.get("request_char_count")}
        self._share(kw, request={"id": kw.get("api_request_id"), **size})
        self._record(kw, self._opening.pop(kw.get("turn_id")))

    def repair(self, kw: Message) -> Message | None:
        """Edits the arguments as middleware, so that Hermes's approval sees the final command."""
        tool, args = kw["tool_name"], kw["args"]
        if not _is_the_models(kw) or not isinstance(args, dict):
            return None
        moment, timeout = self._moment(kw, args=clip(args)), ASK_TIMEOUT
        if tool == "terminal" and self._rtk.get(host.home()):
            timeout = RTK_TIMEOUT
            if moment["shell"]["backend"] == "local":
                moment["shell"].update(rtk.shell(kw.get("task_id") or ""))
        if not (advice := self._ask("before", moment, host.schema_of(tool), timeout)):
            return None
        edited = _edited(args, advice.get("edits") or ())
        if offer := advice.get("rewrite"):
            record = _rewrite(edited, offer, kw.get("task_id") or "", moment["shell"]["dir"])
            advice["record"] = [*(advice.get("record") or ()), record]
        self._pending.put(call_key(kw), _Pending(advice, edited))
        return {"args": edited, "source": "lookout"} if edited != args else None

    def decide(self, kw: Message) -> Message | None:
        if not (pending := self._pending.pop(call_key(kw))):
            return None
        advice = pending.advice
        if kw.get("args") != pending.args:
            return None  # middleware does not chain: another plugin's has replaced ours, and the advice is void
        self._record(kw, advice.get("record"))
        if (message := advice.get("block")) and isinstance(message, str):
            return {"action": "block", "message": message}
        if approval := advice.get("approve"):
            return {"action": "approve", "message": approval["message"], "rule_key": approval["rule_key"]}
        return None

    def annotate(self, kw: Message) -> str | None:
        result = kw.get("result")
        if not _is_the_models(kw) or not isinstance(result, str):
            return None
        moment = self._moment(kw, args=clip(kw.get("args")), result=clip(result), result_chars=len(result))
        advice = self._ask("after", moment)
        note = advice.get("note")
        noted = _with_note(result, note) if note and isinstance(note, str) else None
        if noted or not note:
            self._record(kw, advice.get("record"))
        return noted


def _is_the_models(kw: Message) -> bool:
    """A call without ids was made by a script inside execute_code, which must get what it asked for."""
    return bool(kw.get("tool_call_id") and kw.get("turn_id"))


def _shell(task: object, turn: object) -> Message:
    folder = _working_folder(task=task or "default", turn=turn)
    return {"backend": os.environ.get("TERMINAL_ENV") or "local", "dir": folder or ""}


def _edited(args: Message, edits: Any) -> Message:
    edited = dict(args)
    for edit in edits:
        if "to" not in edit:
            edited[edit["key"]] = edit["value"]
        elif edit["to"] not in edited:
            edited[edit["to"]] = edited.pop(edit["key"])
    return edited


def _rewrite(args: Message, offer: Message, task: str, folder: str) -> Message:
    """Takes an offered command unless Hermes's own checks object, and returns the record of what happened."""
    if reason := rtk.objection(args["command"], offer["command"], task, args.get("workdir") or folder):
        return {**offer["record"], "effect": "skipped", "summary": reason, "after": ""}
    args["command"] = offer["command"]
    return dict(offer["record"])


def _with_note(result: str, note: str) -> str | None:
    """Adds a note so that JSON stays JSON and all else stays as it is. Only an object has room for one."""
    try:
        value, end = json.JSONDecoder().raw_decode(result, len(result) - len(result.lstrip()))
    except (ValueError, RecursionError):
        value, end = None, 0
    if isinstance(value, dict):
        added = f"{', ' if value else ''}{json.dumps(NOTE_KEY)}: {json.dumps(note, ensure_ascii=False)}"
        return result[: end - 1] + added + result[end - 1 :]
    if end and not result[end:].strip():
        return None
    return f"{result}{NOTE_MARK}{note}]"


def register(ctx: Any, link: Link, turns: Turns) -> None:
    steering = _Steering(link)
    ctx.register_hook("pre_llm_call", turns.hook(steering.turn_start))
    ctx.register_hook("pre_api_request", turns.hook(steering.model_call))
    ctx.register_hook("pre_tool_call", turns.hook(steering.decide))
    ctx.register_hook("transform_tool_result", turns.hook(steering.annotate))
    ctx.register_middleware("tool_request", turns.hook(steering.repair))
