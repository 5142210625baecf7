"""Start a worker by path, in an interpreter that need not have sparsecheck."""

import sys

if __name__ == "__main__":
    if sys.version_info < (3, 7):  # noqa: UP036
        sys.exit("the worker needs Python 3.7 or later")
    # Python puts a script's directory first, where our modules would hide the user's.
    if not (sys.flags.isolated or getattr(sys.flags, "safe_path", False)):
        del sys.path[0]

    import importlib
    import os
    import types

    package = sys.modules["sparsecheck_guest"] = types.ModuleType("sparsecheck_guest")
    package.__path__ = [os.path.dirname(os.path.abspath(__file__))]
    importlib.import_module("sparsecheck_guest.worker").serve()
