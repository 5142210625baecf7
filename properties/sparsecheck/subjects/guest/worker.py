"""The worker process: load one subject, then answer calls until the input ends."""

from __future__ import annotations

import os
import pickle
import platform
import struct
import traceback
from pathlib import Path
from typing import Any, BinaryIO

from .calling import Caller
from .estimators import adapted, describe, instance_of, is_estimator
from .loading import SetupError, error_text, find_object, load_function, run_file

# A message is this mark, a length and a pickle of built-in values. The mark sets it apart from whatever
# an interpreter prints as it starts.
MARK = b"\0sparsecheck\0"
HEADER = struct.Struct(f"<{len(MARK)}sQ")


def frame(message: Any) -> bytes:
    body = pickle.dumps(message, protocol=4)
    return HEADER.pack(MARK, len(body)) + body


def serve() -> None:
    requests, replies = _take_streams()
    worker = os.getpid()

    def send(*message: Any) -> None:
        if os.getpid() != worker:  # a fork by the subject has come back here
            os._exit(0)
        replies.write(frame(message))
        replies.flush()

    try:
        request = _receive(requests)
        subject = _find(request)
        if is_estimator(subject):
            send("estimator", describe(subject))
            subject = adapted(subject, _receive(requests))
        loaded = load_function(subject, request["convention"])
        versions = _versions(request["distributions"])
        send("ready", {"keywords": loaded.keywords, "required": loaded.required, "versions": versions})
        caller = Caller(loaded, lambda compiling: send("compiling", compiling))
        while True:
            send("reply", caller.call(*_receive(requests)))
    except SetupError as error:
        send("unusable", str(error))


def _take_streams() -> tuple[BinaryIO, BinaryIO]:
    """Keep standard input and output for ourselves; the subject, C code included, gets the null device."""
    streams = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    null = os.open(os.devnull, os.O_RDWR)
    os.dup2(null, 0)
    os.dup2(null, 1)
    return streams


def _receive(requests: BinaryIO) -> Any:
    header = requests.read(HEADER.size)
    if not header:
        raise SystemExit
    return pickle.loads(requests.read(HEADER.unpack(header)[1]))


def _find(request: dict[str, Any]) -> Any:
    path, _, name = request["spec"].rpartition(":")
    try:
        if request["install"] and path.endswith(".py"):
            return getattr(run_file(Path(path), "sparsecheck_preset"), name)
        subject = find_object(request["spec"])
        return instance_of(subject) if is_estimator(subject) else subject
    except SetupError:
        raise
    except BaseException as error:
        if request["install"] and isinstance(error, ImportError):
            raise SetupError(
                f"{str(error).splitlines()[0]}. Install it with: {request['install']}"
            ) from error
        frames = [
            frame
            for frame in traceback.extract_tb(error.__traceback__)
            if "importlib" not in frame.filename and Path(frame.filename).parent != Path(__file__).parent
        ]
        where = f" ({frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
        raise SetupError(error_text(error) + where) from error


def _versions(distributions: list[str]) -> dict[str, str]:
    versions = {}
    for name in [*distributions, "numpy"]:
        try:
            from importlib import metadata

            versions[name] = metadata.version(name)
        except ImportError:  # Python 3.7, or a library that was built in place or under another name
            versions[name] = "unknown"
    return {**versions, "python": platform.python_version()}
