"""Find the source of an author's function, and compile a changed copy of it."""

import ast
import copy
import linecache
from functools import lru_cache
from types import CodeType
from typing import Any

# A changed copy may use this name, which its closure must then supply.
HELPERS = "_sparsespec_sides"


def tree_of(code: CodeType) -> Any:
    """A fresh syntax tree of the function; None if its source is not at hand, or has changed."""
    source = "".join(linecache.getlines(code.co_filename))
    nodes = [node for node in _functions(source).get(code.co_firstlineno, ()) if _matches(node, code)]
    return copy.deepcopy(nodes[0]) if len(nodes) == 1 else None


def compiled(node: Any, like: CodeType) -> CodeType:
    """The code of `node`, compiled inside a function that binds the free names of `like`."""
    module: Any = ast.parse(f"def outer({', '.join({*like.co_freevars, HELPERS})}): pass")
    module.body[0].body = [ast.Expr(node) if isinstance(node, ast.Lambda) else node]
    if isinstance(node, ast.FunctionDef) and node.name not in like.co_freevars:
        module.body[0].body.insert(0, ast.Global([node.name]))
    code = compile(ast.fix_missing_locations(module), like.co_filename, "exec")
    for _ in range(2):
        code = [each for each in code.co_consts if isinstance(each, CodeType)][-1]
    return code


@lru_cache(maxsize=32)
def _functions(source: str) -> dict[int, list[Any]]:
    """A file's functions, by first line."""
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except SyntaxError:
        return {}
    found: dict[int, list[Any]] = {}
    for node in nodes:
        if isinstance(node, (ast.Lambda, ast.FunctionDef)):
            found.setdefault([*getattr(node, "decorator_list", ()), node][0].lineno, []).append(node)
    return found


def _matches(node: Any, code: CodeType) -> bool:
    def outline(code: CodeType) -> Any:
        constants = [outline(each) if isinstance(each, CodeType) else each for each in code.co_consts]
        return code.co_name, code.co_names, code.co_varnames, code.co_freevars, constants

    return bool(outline(compiled(node, code)) == outline(code))
