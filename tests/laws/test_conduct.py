"""The laws that every subject must obey."""

import numpy as np
import pytest

from sparsecheck.families.calls import Call
from sparsecheck.laws.conduct import gist, judge_conduct
from sparsecheck.subjects.interface import Reply

PLAIN, WITH_INTERCEPT = Call({}), Call({"fit_intercept": True})
PATH = np.ones((3, 2))


def told(verdict):
    return verdict.outcome, verdict.symptom, verdict.message


@pytest.mark.parametrize(
    ("reply", "symptom", "message"),
    [
        (Reply(fault="timeout", error="took 3 s"), "timeout", "It took 3 s."),
        (Reply(fault="exception", error="KeyError: 12"), "exception: KeyError: #", "It raised KeyError: 12"),
        (Reply(fault="crash", error="SIGSEGV"), "crash: SIGSEGV", "It crashed: SIGSEGV"),
        (Reply(fault="malformed", error="gave text"), "malformed: gave text", "It gave text"),
        (Reply(PATH), "no intercept", "With fit_intercept=True it must return (coef, intercept)."),
        (Reply(PATH.T, np.ones(3)), "wrong shape", "It returned an answer of shape (2, 3), not (3, 2)."),
        (Reply(PATH, np.ones(2)), "wrong shape", "It returned an intercept of shape (2,), not (3,)."),
        (Reply(PATH * [1, np.inf], np.ones(3)), "not finite", "It returned an answer that is not finite."),
    ],
)
def test_an_invalid_answer_is_named(reply, symptom, message):
    verdicts = judge_conduct(WITH_INTERCEPT, reply, (3, 2))
    assert told(verdicts["valid-answer"]) == ("broken", symptom, message)
    # A process that died cannot be asked what it changed.
    assert len(verdicts) == (1 if reply.fault in ("crash", "timeout") else 3)


def test_a_proper_answer_holds_every_law():
    for call, reply in [(PLAIN, Reply(PATH)), (WITH_INTERCEPT, Reply(PATH, np.ones(3)))]:
        assert [verdict.outcome for verdict in judge_conduct(call, reply, (3, 2)).values()] == ["held"] * 3
    assert (
        judge_conduct(WITH_INTERCEPT, Reply(PATH[0], np.array(1.0)), (2,))["valid-answer"].outcome == "held"
    )


def test_side_effects():
    verdicts = judge_conduct(PLAIN, Reply(PATH, changed_inputs=("X", "y"), changed_earlier=1), (3, 2))
    assert told(verdicts["inputs-unchanged"]) == ("broken", "changes X", "It changed its input X and y.")
    assert told(verdicts["answers-unchanged"]) == (
        "broken",
        "overwrites an answer",
        "It changed an array that an earlier call had returned.",
    )


def test_the_gist_of_an_error_has_no_numbers():
    assert gist("index 5 of [0, 1e-3, nan]\nsecond\nthird") == "index #of #"
    assert gist("x" * 99) == "x" * 80
    assert gist("1 " * 199 + "abc") == "#ab"


def test_a_scalar_in_place_of_one_entry_gets_advice():
    def advice(value, shape):
        return judge_conduct(PLAIN, Reply(value), shape)["valid-answer"].message.partition(f"not {shape}.")[2]

    assert advice(np.ones(()), (1, 1)) == " If that is meant, wrap it in np.atleast_2d."
    assert advice(np.ones(()), (2,)) == advice(np.ones(2), (1,)) == advice(np.ones(1), ()) == ""
