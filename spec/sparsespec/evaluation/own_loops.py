"""Make an iterative solver that a claim's author wrote stop later.

Its function is compiled again, with the tolerances and the limits that end its loops passed through `Stops`.
"""

import ast
import builtins
import gc
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from types import CodeType, FrameType, FunctionType, MethodType
from typing import Any

from sparsespec.evaluation.sides import recompiled

TOLERANCE = 1e-11
# A shorter loop is taken to be what the claim is about. A longer one runs this much longer.
SHORTEST_LOOP = 50
LONGER = 20
# A float outside this range is not taken for a solver's tolerance.
_TOLERANCES = (1e-15, 1e-2)
# A loop that has met a tolerance this often will not reach the tighter one.
_MOST_TESTS = 200_000

_STOPS = "_sparsespec_stops"
_LIMIT = re.compile(r"iter|^(max|n|num)_?its?$|steps|sweeps|epochs", re.IGNORECASE)


@dataclass
class Stops:
    """What the changed loops call. A number of the case is part of the claim, and stays."""

    case: Mapping[str, Any]
    ran_out: bool = False  # a lengthened loop took all its steps
    tests: int = 0  # how often a tolerance was asked for

    @property
    def has_tolerance(self) -> bool:
        return self.tests > 0

    @property
    def gave_up(self) -> bool:
        return self.tests > _MOST_TESTS

    def tolerance(self, value: Any) -> Any:
        is_small = isinstance(value, float) and _TOLERANCES[0] < value <= _TOLERANCES[1]
        if not is_small or self._is_given(value):
            return value
        self.tests += 1
        return value if self.gave_up else min(value, TOLERANCE)

    def closeness(self, function: Callable[..., Any], a: Any, b: Any) -> Any:
        """`allclose` or `isclose`, of NumPy or of `math`."""
        names = ("rel_tol", "abs_tol") if function.__module__ == "math" else ("rtol", "atol")
        return function(a, b, **dict.fromkeys(names, self.tolerance(1e-5)))

    def limit(self, value: Any, steps: Any) -> Any:
        if type(value) is not int or value < SHORTEST_LOOP or self._is_given(value):
            return value
        self.ran_out |= type(steps) is int and steps >= LONGER * value
        return LONGER * value

    def longer(self, steps: range) -> Iterator[int]:
        """In a loop that tests a tolerance, even a low limit is only there to end it."""
        tests = self.tests
        yield from steps
        is_limit = len(steps) >= SHORTEST_LOOP or self.tests - tests >= len(steps) > 0
        if is_limit and steps.step == 1 and not (self._is_given(len(steps)) or self._is_given(steps.stop)):
            yield from range(steps.stop, LONGER * max(steps.stop, SHORTEST_LOOP))
            self.ran_out = True

    def asked(self, function: Any, ends_if: bool) -> Any:
        """A function such as `converged`, of the same file, with the tolerances in its answer changed."""
        if isinstance(function, MethodType):
            return MethodType(self.asked(function.__func__, ends_if), function.__self__)
        if not (isinstance(function, FunctionType) and _STOPS in function.__globals__):
            return function
        code = _as_ending(function.__code__, function.__code__.co_filename, ends_if)
        changed = FunctionType(code, function.__globals__, None, function.__defaults__, function.__closure__)
        changed.__kwdefaults__ = function.__kwdefaults__
        return changed

    def _is_given(self, value: float) -> bool:
        numbers: list[Any] = [each for each in self.case.values() if isinstance(each, (int, float, Fraction))]
        return any(abs(each) < 1e300 and float(each) == value for each in numbers)


def may_stop_early(code: CodeType) -> bool:
    """Whether a loop of this function is ended by something that may be a tolerance."""
    changed = _changed(code, code.co_filename)
    return changed is not None and _calls(changed, {"tolerance", "closeness", "asked"})


def adjust(frame: FrameType, stops: Stops, undo: ExitStack) -> bool:
    """Change the function of this frame from its next call on. Whether there was anything to change."""
    code = frame.f_code
    if (changed := _changed(code, code.co_filename)) is None:
        return False
    if _STOPS not in frame.f_globals:
        frame.f_globals[_STOPS] = stops
        undo.callback(frame.f_globals.pop, _STOPS)
    for function in gc.get_referrers(code):
        if isinstance(function, FunctionType) and function.__code__ is code:
            function.__code__ = changed
            undo.callback(setattr, function, "__code__", code)
    return True


@lru_cache(maxsize=1024)
def _changed(code: CodeType, filename: str) -> CodeType | None:
    """The file is named because two code objects from different files can be equal."""
    changed = None if _calls(code, {_STOPS}) else recompiled(code, _change_loops)
    return changed if changed and _calls(changed, {_STOPS}) else None


@lru_cache(maxsize=1024)
def _as_ending(code: CodeType, filename: str, ends_if: bool) -> CodeType:
    def change(function: Any) -> None:
        ending = _Ending(function)
        if isinstance(function, ast.Lambda):
            function.body = ending.test(function.body, ends_if=ends_if)
        for node in ast.walk(function):
            if isinstance(node, ast.Return) and node.value:
                node.value = ending.test(node.value, ends_if=ends_if)

    return recompiled(code, change) or code


def _calls(code: CodeType, names: set[str]) -> bool:
    inner = (each for each in code.co_consts if isinstance(each, CodeType))
    return not names.isdisjoint(code.co_names) or any(_calls(each, names) for each in inner)


def _change_loops(function: ast.AST) -> None:
    loops = [node for node in ast.walk(function) if isinstance(node, (ast.For, ast.While))]
    for loop in loops:
        has_test = _Ending(loop).change()
        match loop:
            case ast.For(iter=ast.Call(func=ast.Name(id="range"), args=[stop] | [_, stop]) as steps):
                if _is_limit(stop) or (has_test and not _counts_entries(loop)):
                    loop.iter = _call("longer", steps)


class _Ending:
    """The tests that end one loop: its own, those before a `break` or a `return`, and those behind a flag."""

    def __init__(self, loop: Any) -> None:
        self._loop, self._found = loop, False
        self._varying = {name.id for name in _names(loop) if isinstance(name.ctx, ast.Store)}
        self._flags: dict[str, bool] = {}  # by name, the value that ends the loop

    def change(self) -> bool:
        """Whether one of them may hold a tolerance."""
        inside = list(_statements(self._loop.body))
        if isinstance(self._loop, ast.While):
            self._loop.test = self.test(self._loop.test, ends_if=False)
        for node in inside:
            match node:
                case ast.If(body=[*_, ast.Break() | ast.Return()]):
                    node.test = self.test(node.test, ends_if=True)
                case ast.If(orelse=[*_, ast.Break() | ast.Return()]) | ast.If(body=[*_, ast.Continue()]):
                    node.test = self.test(node.test, ends_if=False)
        for node in inside:
            match node:
                case ast.Assign(targets=[ast.Name(id=flag)]) if flag in self._flags:
                    node.value = self.test(node.value, ends_if=self._flags[flag])
                case ast.If(body=[*_, ast.Assign(targets=[ast.Name(id=flag)], value=ast.Constant(value=to))]):
                    if flag in self._flags:
                        node.test = self.test(node.test, ends_if=to == self._flags[flag])
        return self._found

    def test(self, node: Any, *, ends_if: bool) -> Any:
        match node:
            case ast.Name(id=flag):
                self._flags[flag] = ends_if
            case ast.UnaryOp(op=ast.Not()):
                node.operand = self.test(node.operand, ends_if=not ends_if)
            case ast.BoolOp():
                node.values = [self.test(value, ends_if=ends_if) for value in node.values]
            case ast.Compare(ops=[ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE() as op], comparators=[right]):
                # The loop ends once `low` is below `high`.
                order = 1 if isinstance(op, (ast.Lt, ast.LtE)) == ends_if else -1
                low, high = [node.left, right][::order]
                if _is_limit(low) and isinstance(high, ast.Name):
                    sides = [_call("limit", low, high), high]
                else:
                    sides = [low, self._tolerances(high)]
                node.left, node.comparators[0] = sides[::order]
            case ast.Call(func=ast.Attribute(attr=name) | ast.Name(id=name)):
                if name in ("allclose", "isclose") and ends_if and len(node.args) > 1:
                    self._found = True
                    return _call("closeness", node.func, *node.args[:2])
                if name in ("all", "any", "bool") and node.args:
                    node.args[0] = self.test(node.args[0], ends_if=ends_if)
                elif name in ("all", "any") and isinstance(node.func, ast.Attribute):
                    node.func.value = self.test(node.func.value, ends_if=ends_if)
                elif name not in dir(builtins):
                    self._found, node.func = True, _call("asked", node.func, ast.Constant(ends_if))
        return node

    def _tolerances(self, node: Any) -> Any:
        """In `tol`, `tol * norm(x)` or `atol + rtol * abs(x)`, each number that the loop does not change."""
        match node:
            case ast.BinOp(op=ast.Mult() | ast.Add()):
                node.left, node.right = self._tolerances(node.left), self._tolerances(node.right)
            case ast.Call() | ast.Subscript():
                pass
            case _ if self._varying.isdisjoint(name.id for name in _names(node)):
                self._found = True
                return _call("tolerance", node)
        return node


def _statements(body: list[Any]) -> Iterator[ast.stmt]:
    """Those of a loop, less those of the loops and functions inside it."""
    for node in body:
        yield node
        if isinstance(node, (ast.If, ast.With, ast.Try)):
            yield from _statements([*node.body, *getattr(node, "orelse", ())])


def _is_limit(node: ast.expr) -> bool:
    """A literal int, or a name such as `max_iter`, perhaps plus 1."""
    match node:
        case ast.BinOp(op=ast.Add(), right=ast.Constant(value=1)):
            return _is_limit(node.left)
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return bool(_LIMIT.search(name))
    return isinstance(node, ast.Constant) and type(node.value) is int


def _counts_entries(loop: ast.For) -> bool:
    indices = (node.slice for node in ast.walk(loop) if isinstance(node, ast.Subscript))
    return any(name.id == getattr(loop.target, "id", None) for index in indices for name in _names(index))


def _names(node: ast.AST) -> Iterator[ast.Name]:
    return (each for each in ast.walk(node) if isinstance(each, ast.Name))


def _call(method: str, *arguments: ast.expr) -> ast.Call:
    function = ast.Attribute(ast.Name(_STOPS, ast.Load()), method, ast.Load())
    return ast.copy_location(ast.Call(function, list(arguments), []), arguments[0])
