"""A subject whose behaviour is chosen by tau, so that one worker can show them all."""

import ctypes
import os
import subprocess
import sys
import time

import numpy as np

ACTS = (
    *("behave", "segfault", "sys_exit", "os_exit", "interrupt", "flood", "read_stdin", "fork"),
    *("spin", "spawn_then_hang", "spawn_then_exit", "own_pid"),
)


def act(name):
    return {"X": np.eye(2), "y": np.ones(2), "tau": float(ACTS.index(name))}


def solve(X, y, tau):
    name = ACTS[int(tau)]
    if name.startswith("spawn"):
        child = subprocess.Popen(["sleep", "600"], close_fds=False)
        with open("pids.part", "w") as file:
            print(os.getpid(), os.getpgid(0), child.pid, file=file)
        os.rename("pids.part", "pids")
    if name == "segfault":
        ctypes.string_at(0)
    elif name == "sys_exit":
        sys.exit(0)
    elif name in ("os_exit", "spawn_then_exit"):
        os.write(2, b"last words\n")
        os._exit(7)
    elif name == "interrupt":
        raise KeyboardInterrupt
    elif name == "flood":
        for descriptor in (1, 2):
            os.write(descriptor, b"\0sparsecheck\0\xff" * 1_000_000)
        print("x" * 10_000_000)
    elif name == "read_stdin":
        assert sys.stdin.read() == ""
    elif name == "fork":
        os.fork()
    elif name == "spin":
        while True:
            time.sleep(0.01)
    elif name == "spawn_then_hang":
        ctypes.PyDLL(None).sleep(600)  # a PyDLL keeps the GIL
    return [os.getpid(), 0] if name == "own_pid" else y
