"""Keep the two sides of a comparison that Python would reduce to a bool.

Between ints or floats, `a <= b` is a bare bool, and so is `==` between Reals. A bool gives a search nothing
to climb, and hides whether a failure is mere rounding. So, as pytest does with `assert`, a condition is
compiled again from its source, with the comparisons that it returns or branches on replaced by calls.
"""

import ast
import copy
import inspect
from collections.abc import Callable
from functools import lru_cache, partial
from types import CellType, CodeType, FunctionType, SimpleNamespace
from typing import Any

from sparsespec.evaluation.kept_comparisons import CALLS
from sparsespec.evaluation.recompiling import HELPERS, compiled, tree_of

_OPERATORS: dict[type, str] = {ast.LtE: "le", ast.Lt: "lt", ast.GtE: "ge", ast.Gt: "gt", ast.Eq: "eq"}
_NEGATIONS: dict[type, type] = {ast.LtE: ast.Gt, ast.Lt: ast.GtE, ast.GtE: ast.Lt, ast.Gt: ast.LtE}
_OPPOSITES = {**_NEGATIONS, ast.NotEq: ast.Eq}
_SET_METHODS = {"issubset": "le", "issuperset": "ge"}

_ORIGINALS: dict[tuple[CodeType, str], CodeType] = {}  # by the rewritten code and its file


@lru_cache(maxsize=1024)
def with_sides(function: Any) -> Any:
    """A function that does the same and keeps its sides; or this one, if its source is not at hand."""
    code = function.__code__
    rewritten = _rewritten(code, code.co_filename)
    if rewritten is None or not _is_of_the_same_file(function):
        return function
    calls = SimpleNamespace(**CALLS, helper=partial(_helper, function.__globals__))
    cells = {
        **dict(zip(code.co_freevars, function.__closure__ or (), strict=True)),
        HELPERS: CellType(calls),
    }
    closure = tuple(cells[name] for name in rewritten.co_freevars)
    result = FunctionType(rewritten, function.__globals__, function.__name__, function.__defaults__, closure)
    result.__kwdefaults__ = function.__kwdefaults__
    result.__dict__ = function.__dict__  # A wrapper's signature is that of its `__wrapped__`.
    return result


def _is_of_the_same_file(wrapper: Any) -> bool:
    """As the function that it wraps, if it wraps one."""
    return getattr(inspect.unwrap(wrapper), "__globals__", None) is wrapper.__globals__


def _helper(module: dict[str, Any], function: Any) -> Any:
    """A function of the same file, whose answer the condition returns, keeps its sides too."""
    return (
        with_sides(function)
        if isinstance(function, FunctionType) and function.__globals__ is module
        else function
    )


@lru_cache(maxsize=1024)
def _rewritten(code: CodeType, filename: str) -> CodeType | None:
    """The file is named because two code objects from different files can be equal."""
    node = tree_of(code)
    if node is None:
        return None
    if any(isinstance(inner, ast.NamedExpr) for inner in ast.walk(node)):  # A lambda would trap its name.
        return None
    rewritten = compiled(_Rewriter(node).rewritten(), code)
    _ORIGINALS[rewritten, filename] = code
    return rewritten


def recompiled(code: CodeType, change: Callable[[ast.AST], None]) -> CodeType | None:
    """The code with a change to its source. It keeps its sides if it did before."""
    original = _ORIGINALS.get((code, code.co_filename), code)
    if (node := tree_of(original)) is None:
        return None
    change(node)
    return compiled(node if original is code else _Rewriter(node).rewritten(), original)


class _Rewriter(ast.NodeTransformer):
    """Rewrites what one function returns or yields, and its `if` tests. Inner functions are left alone."""

    def __init__(self, function: Any) -> None:
        self._function = function
        returns = [node.value for node in ast.walk(function) if isinstance(node, ast.Return) and node.value]
        firsts = [value.values[0] if isinstance(value, ast.BoolOp) else value for value in returns]
        self._returned = {value.id for value in firsts if isinstance(value, ast.Name)}
        reads = [
            node.id
            for node in ast.walk(function)
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
        ]
        self._only_returned = {
            value.id for value in returns if isinstance(value, ast.Name) and reads.count(value.id) == 1
        }
        # A test that ends an iteration is no condition of the claim.
        ends: list[Any] = [node for node in ast.walk(function) if isinstance(node, ast.If) and _breaks(node)]
        ends += [each for node in ast.walk(function) if isinstance(node, ast.While) for each in node.body]
        self._ends_of_loops = set(map(id, ends))

    def rewritten(self) -> Any:
        body = self._function.body
        self._function.body = list(map(self.visit, body)) if isinstance(body, list) else self._answer(body)
        return _Masks().generic_visit(self._function)

    def visit(self, node: Any) -> Any:
        match node:
            case ast.FunctionDef() | ast.Lambda() | ast.ClassDef():
                return node
            case ast.Return(value=value) | ast.Yield(value=value) | ast.YieldFrom(value=value) if value:
                node.value = self._answer(value)
                return node
            case ast.Call(func=ast.Attribute(value=ast.Name(id=name), attr="append"), args=[value]) if (
                name in self._returned
            ):
                node.args = [self._answer(value)]
                return node
            case ast.Assign(targets=[ast.Name(id=name)]) if name in self._only_returned:
                node.value = self._answer(node.value)
                return node
            case ast.If(
                test=ast.Compare(ops=[op]), body=[ast.Return(value=ast.Constant(value=False)) as end]
            ):
                if type(op) in _NEGATIONS:
                    end.value = ast.UnaryOp(ast.Not(), copy.deepcopy(node.test))
                node.test = self._test(node.test)
            case ast.If() if id(node) not in self._ends_of_loops:
                node.test = self._test(node.test)
        return self.generic_visit(node)

    def _answer(self, node: Any) -> Any:
        match node:
            case ast.Compare(ops=ops) if all(type(op) in _OPERATORS for op in ops):
                sides = zip([node.left, *node.comparators], ops, node.comparators, strict=False)
                links = [
                    _call("compare", node, a, ast.Constant(_OPERATORS[type(op)]), b) for a, op, b in sides
                ]
                return links[0] if len(links) == 1 else _call("both", node, *map(_thunk, links))
            case ast.UnaryOp(op=ast.Not(), operand=ast.Compare(ops=[op]) as inner) if type(op) in _NEGATIONS:
                inner.ops = [_NEGATIONS[type(op)]()]
                return self._answer(inner)
            case ast.UnaryOp(op=ast.Not(), operand=ast.Call() as call) if inner := _asked_of_any(call):
                return self._none_of(inner, node)
            case ast.BoolOp(op=ast.And(), values=values):
                return _call("both", node, *(_thunk(self._answer(value)) for value in values))
            case ast.BoolOp(values=[*firsts, last]):
                lists = (ast.List, ast.ListComp)
                node.values = [(self._answer if isinstance(v, lists) else self._test)(v) for v in firsts]
                node.values.append(self._answer(last))
            case ast.IfExp():
                node.test = self._test(node.test)
                node.body, node.orelse = self._answer(node.body), self._answer(node.orelse)
            case ast.Tuple() | ast.List():
                node.elts = list(map(self._answer, node.elts))
            case ast.ListComp() | ast.GeneratorExp():
                node.elt = self._answer(node.elt)
                for loop in node.generators:
                    loop.ifs = list(map(self._test, loop.ifs))
            case ast.Call():
                return self._answer_of_call(node)
        return node

    def _none_of(self, inner: Any, node: Any) -> Any:
        """`not any(a > b)` is `all(a <= b)`, and `not v.any()` is `v == 0`."""
        test = inner.elt if isinstance(inner, (ast.GeneratorExp, ast.ListComp)) else inner
        if isinstance(test, ast.Compare) and len(test.ops) == 1 and type(test.ops[0]) in _OPPOSITES:
            test.ops = [_OPPOSITES[type(test.ops[0])]()]
            return _call("both", node, _thunk(self._answer(inner)))
        return _call("none", node, inner) if test is inner and not isinstance(inner, ast.Compare) else node

    def _answer_of_call(self, node: ast.Call) -> Any:
        name = _name_called(node)
        if name in _SET_METHODS and isinstance(node.func, ast.Attribute) and len(node.args) == 1:
            other = ast.Set([ast.Starred(node.args[0], ast.Load())])
            return _call("compare", node, node.func.value, ast.Constant(_SET_METHODS[name]), other)
        if name in ("allclose", "isclose", "array_equal") and len(node.args) >= 2:
            call = _call("close", node, node.func, *node.args)
            call.keywords = node.keywords
            return call
        inside: list[Any] = node.args or [getattr(node.func, "value", None)]
        if name in ("all", "bool") and len(inside) == 1 and not node.keywords:
            if isinstance(inside[0], (ast.Compare, ast.Call)) and name == "bool":
                return self._answer(inside[0]) if isinstance(inside[0], ast.Compare) else node
            if isinstance(inside[0], (ast.Compare, ast.GeneratorExp, ast.ListComp)) and name == "all":
                return _call("both", node, _thunk(self._answer(inside[0])))
        if isinstance(node.func, ast.Name):
            node.func = _call("helper", node, node.func)
        return node

    def _test(self, node: Any) -> Any:
        match node:
            case ast.Compare(ops=[op], comparators=[right]) if type(op) in _NEGATIONS:
                return _call("test", node, node.left, ast.Constant(_OPERATORS[type(op)]), right)
            case ast.BoolOp():
                node.values = list(map(self._test, node.values))
            case ast.UnaryOp(op=ast.Not()):
                node.operand = self._test(node.operand)
        return node


class _Masks(ast.NodeTransformer):
    """Rewrites the comparisons that are left, except in loops, which may be a solver's."""

    def visit(self, node: Any) -> Any:
        match node:
            case ast.FunctionDef() | ast.ClassDef() | ast.For() | ast.While() | ast.arguments():
                return node
            case ast.Compare(ops=[op], comparators=[right]) if type(op) in _OPERATORS:
                name = ast.Constant(_OPERATORS[type(op)])
                return _call("mask", node, self.visit(node.left), name, self.visit(right))
            case ast.Compare(ops=[ast.Is() | ast.IsNot()], comparators=[right]):
                node.left, node.comparators[0] = (
                    _call("guarded", node, node.left),
                    _call("guarded", node, right),
                )
        return self.generic_visit(node)


def _call(helper: str, place: Any, *arguments: Any) -> Any:
    function = ast.Attribute(ast.Name(HELPERS, ast.Load()), helper, ast.Load())
    return ast.copy_location(ast.Call(function, list(arguments), []), place)


def _breaks(branch: ast.If) -> bool:
    return isinstance(branch.body[-1], ast.Break)


def _name_called(call: ast.Call) -> str:
    return getattr(call.func, "attr", getattr(call.func, "id", ""))


def _asked_of_any(call: ast.Call) -> Any:
    """The `x` of `any(x)`, `np.any(x)` or `x.any()`; None for another call."""
    inside: list[Any] = call.args or [getattr(call.func, "value", None)]
    return inside[0] if _name_called(call) == "any" and len(inside) == 1 and not call.keywords else None


def _thunk(body: Any) -> Any:
    return ast.copy_location(ast.Lambda(ast.arguments([], [], None, [], [], None, []), body), body)
