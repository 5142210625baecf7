"""Talk to a program in any language: one JSON object a line, each way."""

import json
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sparsecheck.errors import InputError
from sparsecheck.subjects.child import Child
from sparsecheck.subjects.clock import Clock
from sparsecheck.subjects.guest.answers import VALUE_NAMES, MalformedError, read_answer, split_answer
from sparsecheck.subjects.guest.loading import KEYWORDS, POSITIONAL
from sparsecheck.subjects.guest.warned import read_warnings
from sparsecheck.subjects.interface import About, Reply

PROTOCOL = 1
MAX_LINE_BYTES = 64 * 2**20

# A line is a message if it has an object with one of these keys. All else is the program's own chatter.
_KEY = re.compile(rf'"(protocol|error|{"|".join(VALUE_NAMES)})"\s*:'.encode())
# What printf and its like write for numbers that JSON lacks.
_NOT_FINITE = re.compile(rb"(?<=[\[,:])\s*[-+]?(nan|na|inf|infinity)\s*(?=[\],}])", re.IGNORECASE)


@dataclass(frozen=True)
class CommandDialect:
    known: About  # what is known before the program greets
    command: tuple[str, ...]
    install: str = ""  # for a preset: how to get its library

    @property
    def name(self) -> str:
        return self.known.name

    def greet(self, child: Child, deadline: float) -> About:
        expected = f'it must first print the line {{"protocol": {PROTOCOL}}} and flush its output'
        try:
            said = _parse(child.receive(_take_line, deadline))
        except (TimeoutError, MalformedError) as error:
            raise InputError(expected) from error
        if said.get("error"):
            raise InputError(
                str(said["error"]) + (f". Install it with: {self.install}" if self.install else "")
            )
        if said.get("protocol") != PROTOCOL:
            raise InputError(expected)
        keywords = _strings(said.get("keywords"))
        if unknown := [keyword for keyword in keywords if keyword not in KEYWORDS]:
            raise InputError(f"its keywords may be {', '.join(KEYWORDS)}, but not {unknown[0]!r}")
        name = str(said.get("name") or self.name)
        versions = {name: str(said["version"])} if said.get("version") else {}
        return replace(
            self.known,
            name=name,
            label=name + "".join(f" ({version})" for version in versions.values()),
            keywords=frozenset(keywords if self.known.kind in ("lasso", "path") else ()),
            versions=versions,
        )

    def ask(self, child: Child, arguments: Mapping[str, Any], reuse: bool, clock: Clock) -> Reply:
        child.send(json.dumps(self._request(arguments)).encode() + b"\n")
        began = time.monotonic()
        line = child.receive(_take_line, clock.deadline)
        seconds = time.monotonic() - began
        try:
            reply = reply_from(_parse(line), bool(arguments.get("fit_intercept")))
        except MalformedError as error:
            reply = Reply(fault="malformed", error=str(error))
        return replace(reply, seconds=seconds)

    def _request(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        positional = [value for name, value in arguments.items() if name not in KEYWORDS]
        request: dict[str, Any] = {
            "kind": self.known.kind,
            **dict(zip("nd", positional[0].shape, strict=False)),
        }
        keywords = {name: arguments[name] for name in KEYWORDS if arguments.get(name) is not None}
        for name, value in (
            dict(zip(POSITIONAL[self.known.kind], positional, strict=True)) | keywords
        ).items():
            dense = value.toarray() if hasattr(value, "toarray") else value
            request[name] = (
                bool(value) if name == "fit_intercept" else np.asarray(dense, dtype=float).tolist()
            )
        return request


def reply_from(said: Mapping[str, Any], with_intercept: bool) -> Reply:
    """What an answer in JSON says."""
    if said.get("error"):
        return Reply(fault="exception", error=str(said["error"])[:2000])
    try:
        reply = Reply(**read_answer(split_answer(said, may_pair=False), with_intercept))
    except MalformedError as error:
        return Reply(fault="malformed", error=str(error))
    shown, admitted = read_warnings((Warning, message) for message in _strings(said.get("warnings")))
    return replace(reply, warnings=shown, gave_up=reply.gave_up or admitted)


def _strings(value: Any) -> list[str]:
    """Some JSON writers turn a list of one into its item."""
    return [str(item) for item in (value if isinstance(value, list) else [value] if value else [])]


def _parse(line: bytes) -> dict[str, Any]:
    try:
        return dict(json.JSONDecoder().raw_decode(_NOT_FINITE.sub(b"NaN", line).decode(errors="replace"))[0])
    except (ValueError, RecursionError) as error:
        raise MalformedError(
            f"wrote a line that is not JSON\n{line[:200].decode(errors='replace')}"
        ) from error


def _take_line(received: bytearray) -> bytes | None:
    """The next message, from its opening brace."""
    while (start := received.find(b"{")) >= 0:
        del received[:start]
        if (end := received.find(b"\n")) < 0:
            if len(received) <= MAX_LINE_BYTES:
                return None
            break
        line = bytes(received[:end])
        del received[:end]
        if _KEY.search(line):
            return line
    received.clear()
    return None
