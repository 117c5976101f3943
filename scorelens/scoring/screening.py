"""Which segments a metric scores, which it leaves out, and which count as failures."""

from collections.abc import Callable
from typing import NamedTuple

from scorelens.metrics import NO_ANSWER, Metric, Need, NoteKind, Segment


class Finding(NamedTuple):
    """What is amiss with a segment, and whether it is scored all the same."""

    is_scored: bool
    text: str
    kind: NoteKind = NoteKind.REMARK


def _left_out(reason: str) -> Finding:
    return Finding(False, f"Left out: {reason}.", NoteKind.LEFT_OUT)


def _failure(what: str) -> Finding:
    return Finding(True, f"{what} counts as a failure.")


def screen(metric: Metric) -> Callable[[Segment], Finding | None]:
    """Make a check of a segment against the metric's needs, which returns None if all is well."""
    references, judgments, question = (n in metric.needs for n in (Need.REFERENCES, Need.JUDGMENTS, Need.QUESTION))
    candidate, passages, logprobs = (n in metric.needs for n in (Need.CANDIDATE, Need.PASSAGES, Need.LOGPROBS))
    turns, expected_calls = (n in metric.needs for n in (Need.CONVERSATIONS, Need.EXPECTED_CALLS))
    of_an_empty_output = _failure("An empty or missing output")
    if metric.rewards_empty:
        of_an_empty_output = Finding(True, "An empty or missing output earns points here, since it deletes everything.")

    def check(segment: Segment) -> Finding | None:
        item, output = segment
        if NO_ANSWER in item.references and references:
            return None if metric.scores_unanswerable else _left_out("the question has no answer")
        if references:
            if not any(map(str.strip, item.references)):
                return _left_out("there is no reference")
            return None if output.text and output.text.strip() else of_an_empty_output
        if judgments:
            if not item.relevant:
                return _left_out("the query has no relevance judgments")
            return None if output.ranking else _failure("A query with no results")
        if question and not (item.source or "").strip():
            return _left_out("there is no question")
        if expected_calls and item.expected_calls is None:
            return _left_out("there are no expected calls")
        if turns and output.turns is None and output.text is not None:
            return Finding(False, "n/a: the output is a text, not a conversation.")
        if metric.missing_fails and output.text is None:
            return _failure("A missing output")
        absent = (
            (candidate and output.text is None)
            or (turns and output.turns is None)
            or (passages and output.contexts is None)
            or (logprobs and not output.logprobs and not output.text)
        )
        if absent:
            return Finding(False, "n/a: the system gave no output.", NoteKind.NO_OUTPUT)
        if logprobs and not output.logprobs:
            return Finding(False, "n/a: the output has no token probabilities.")
        return None

    return check
