"""From the results of a yes/no metric to those of pass@k or pass^k."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from scorelens.metrics import Counts, Floats, InputError, RepeatedTrials, Spec, TrialsScorer

from .results import Result


def passes(result: Result) -> Floats | None:
    """Give 1 for each trial that passed and 0 for each that failed. It is None if the scores are not yes or no."""
    top = 100 if result.spec.scale.percent else 1
    if not (result.spec.metric.additive and np.isin(result.rows[result.defined], (0, top)).all()):
        return None
    shares = result.rows / top
    return 1 - shares if result.spec.scale.higher_is_better is False else shares


def has_passes(results: Sequence[Result]) -> bool:
    """Tell whether pass@k and pass^k can be of these results, which are those of all systems on one metric."""
    first = results[0]
    if not first.dataset.trials.are_repeated or isinstance(first.scorer, TrialsScorer):
        return False
    return all(passes(result) is not None for result in results)


def over_trials(result: Result, spec: Spec) -> Result:
    dataset, passed = result.dataset, passes(result)
    if passed is None:
        raise InputError(f"{spec.label} needs a yes or a no for each output, and {result.spec.label} has other scores.")
    scorer = spec.prepare(dataset)
    assert isinstance(scorer, TrialsScorer)
    assert isinstance(dataset.trials, RepeatedTrials)
    scorer.remarks += result.scorer.remarks
    if not spec.settings["of"]:
        scorer.remarks.append(f"A trial passes by {result.spec.label}. To change that, write {spec}:of=METRIC.")
    if result.spec.scale.higher_is_better is False:
        scorer.remarks.append(f"Lower is better on {result.spec.label}, so a trial passes when it scores 0.")
    own = scorer.from_passes(passed, dataset.trials)
    counts = Counts(own.stats, sorted([*result.counts.notes, *own.notes]), result.counts.rationales)
    signature = f"{spec.metric.id}|k:{spec.settings['k']}|of:{result.signature}"
    return Result(result.system, spec, scorer, dataset, counts, signature)


def pass_only_sometimes(result: Result) -> NDArray[np.bool_]:
    """Find the trials of each item that both passed and failed."""
    passed = passes(result)
    assert passed is not None
    rates = result.dataset.trials.item_means(passed)
    return np.asarray((rates > 0) & (rates < 1))
