"""DeepEval's test runs."""

from scorelens.wording import plural

from ..file import File, Record
from .format import Format, Records, as_score


def _run(file: File) -> Record:
    wrapped = file.first.get("testRunData")
    return wrapped if isinstance(wrapped, dict) else file.first


def _passages(case: Record) -> list[str]:
    given = case.get("retrievalContext") or case.get("context") or []
    return [passage["context"] if isinstance(passage, dict) else passage for passage in given]


def _numbers(case: Record) -> Record:
    scores = {metric["name"]: metric.get("score") for metric in case.get("metricsData") or ()}
    spent = {"seconds": case.get("completionTime"), "cost": case.get("tokenCost")}
    return {"success": as_score(case.get("success"))} | scores | spent


def _read(file: File) -> Records:
    run = _run(file)
    # A case's name is its place in this run, so it is no id: runs join by their inputs.
    cases = sorted(run["testCases"], key=lambda case: int(case.get("order") or 0))
    retrieves = any(map(_passages, cases))
    rows = [
        {
            "source": case["input"],
            "reference": case.get("expectedOutput"),
            "candidate": case.get("actualOutput"),
            "contexts": _passages(case) if retrieves else None,
        }
        for case in cases
    ]
    talks = len(run.get("conversationalTestCases") or ())
    notes = [f"{plural(talks, 'conversational test case')} left out."] if talks else []
    return Records(rows, numbers=list(map(_numbers, cases)), notes=notes)


FORMATS = (
    Format(
        "deepeval",
        "a DeepEval test run",
        "Each test case's input, expected and actual output, and retrieval context. Its metrics are columns.",
        lambda file: isinstance(_run(file).get("testCases"), list),
        _read,
    ),
)
