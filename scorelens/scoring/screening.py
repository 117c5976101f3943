"""Which segments a metric scores, which it leaves out, and which count as failures."""

from collections.abc import Callable

from scorelens.metrics import NO_ANSWER, Metric, Need, Segment


def screen(metric: Metric) -> Callable[[Segment], tuple[bool, str] | None]:
    """A check of a segment against the metric's needs: whether it can be scored, and a note; None if all is well."""
    references, judgments, question = (n in metric.needs for n in (Need.REFERENCES, Need.JUDGMENTS, Need.QUESTION))
    candidate, passages, logprobs = (n in metric.needs for n in (Need.CANDIDATE, Need.PASSAGES, Need.LOGPROBS))

    def check(segment: Segment) -> tuple[bool, str] | None:
        item, output = segment
        if NO_ANSWER in item.references and references:
            return (False, "Left out: the question has no answer.") if not metric.scores_unanswerable else None
        if references:
            if not any(map(str.strip, item.references)):
                return False, "Left out: there is no reference."
            return (
                None
                if output.text and output.text.strip()
                else (True, "An empty or missing output counts as a failure.")
            )
        if judgments:
            if not item.relevant:
                return False, "Left out: the query has no relevance judgments."
            return None if output.ranking else (True, "A query with no results counts as a failure.")
        if question and not (item.source or "").strip():
            return False, "Left out: there is no question."
        if metric.missing_fails and output.text is None:
            return True, "A missing output counts as a failure."
        absent = (
            (candidate and output.text is None)
            or (passages and output.contexts is None)
            or (logprobs and not output.logprobs and not output.text)
        )
        if absent:
            return False, "n/a: the system gave no output."
        return (False, "n/a: the output has no token probabilities.") if logprobs and not output.logprobs else None

    return check
