"""A program that shows a failure with only NumPy and the solver, to paste into a bug report."""

import inspect
import textwrap

from sparsecheck.checking.kinds.kind import Kind
from sparsecheck.checking.trial import Sighting
from sparsecheck.families.calls import KEYWORDS, Call
from sparsecheck.families.forms import SPARSE_FORMATS, dtype_of, layouts_of
from sparsecheck.laws.conduct import ANSWERS_UNCHANGED, INPUTS_UNCHANGED
from sparsecheck.subjects import About

# A larger input is read from the counterexample's file.
MOST_ENTRIES = 400

_IMPORT = "import numpy as np"
_FROM_FILE = """\
import json
import sys

if len(sys.argv) != 2:
    sys.exit("The input is too large to print. Give the counterexample's file as the argument.")
with open(sys.argv[1]) as file:
    calls = [call["arguments"] for call in json.load(file)["calls"]]"""


def conduct_assertion(kind: Kind, found: Sighting) -> str:
    law, call = found.witness.symptom.law, found.witness.case[-1]
    if law == INPUTS_UNCHANGED:
        name = found.reply.changed_inputs[0]
        same = (
            "({0} != before).nnz == 0" if call.form(name) & set(SPARSE_FORMATS) else "np.all({0} == before)"
        )
        return f'assert {same.format(name)}, "{name} was changed"'
    if law == ANSWERS_UNCHANGED:
        return 'assert all(np.array_equal(*pair) for pair in earlier), "an earlier answer was changed"'
    shape = kind.answer_shape(call)
    if "fit_intercept" in call.values and found.reply.fault == "malformed":
        return 'assert isinstance(answer, tuple) and len(answer) == 2, "expected (coef, intercept)"'
    if found.reply.fault and found.reply.fault != "malformed":
        return "# The last call should return."
    lines = [
        f"assert np.shape(answer) == {shape}, np.shape(answer)",
        "assert np.isfinite(answer).all(), answer",
    ]
    if found.reply.intercept is not None:
        lines.append(
            f"assert np.shape(intercept) == {shape[:-1]} and np.isfinite(intercept).all(), intercept"
        )
    return "\n".join(lines)


def snippet(about: About, found: Sighting, assertion: str) -> str:
    if not assertion:
        return ""
    witness = found.witness
    case, law = witness.case, witness.symptom.law
    inline = sum(array.size for call in case for array in call.arrays.values()) <= MOST_ENTRIES
    layouts = dict.fromkeys(
        each for call in case for form in call.forms.values() for each in layouts_of(form)
    )
    source = about.source.replace(f"{_IMPORT}\n", "") or "# Define `solve` here."
    head = [_IMPORT, "" if inline else _FROM_FILE, source]
    head += [inspect.getsource(layout).replace(": Any) -> Any", ")") for layout in layouts]
    body = ["earlier = []"] if law == ANSWERS_UNCHANGED else []
    for number, call in enumerate(case):
        last = number == len(case) - 1
        body += _assignments(call, case[number - 1] if number else None, None if inline else number)
        if last and law == INPUTS_UNCHANGED:
            body.append(f"before = {witness.symptom.text.split()[-1]}.copy()")
        body.append(_invocation(call))
        if found.reply.unwrap and (last or law == ANSWERS_UNCHANGED):
            body.append(found.reply.unwrap)
        if law == ANSWERS_UNCHANGED:
            body.append("earlier.append((answer, np.array(answer)))")
        body.append("")
    program = "\n".join(
        [*body, "", assertion.strip()] if assertion.startswith("def ") else [*body, assertion]
    )
    if witness.repeat > 1:
        program = f"for attempt in range({witness.repeat}):\n{textwrap.indent(program, '    ')}"
    return "\n\n".join(part.strip() for part in (*head, program) if part) + "\n"


def _assignments(call: Call, previous: Call | None, number: int | None) -> list[str]:
    """`number` is that of the call in the file, where the values are read from there."""
    lines = []
    for name, value in call.values.items():
        if name not in call.arrays:
            lines += [] if name in KEYWORDS else [f"{name} = {float(value)!r}"]
            continue
        dtype = dtype_of(call.form(name))
        text = repr(value.tolist()) if number is None else f'calls[{number}]["{name}"]'
        text = f"np.array({text}{'' if dtype == 'float64' else f', dtype=np.{dtype}'})"
        for layout in layouts_of(call.form(name)):
            text = f"{layout.__name__}({text})"
        before = previous.arrays.get(name) if previous and call.reuse else None
        sparse = bool(call.form(name) & set(SPARSE_FORMATS))
        if (
            before is None
            or before.shape != value.shape
            or (sparse and ((before == 0) != (value == 0)).any())
        ):
            lines.append(f"{name} = {text}")
        elif (before != value).any():
            lines.append(f"{name}.data[...] = {text}.data" if sparse else f"{name}[...] = {text}")
    return lines


def _invocation(call: Call) -> str:
    spelt = {name: f"{name}={'True' if name == 'fit_intercept' else name}" for name in KEYWORDS}
    return f"answer = solve({', '.join(spelt.get(name, name) for name in call.values)})"
