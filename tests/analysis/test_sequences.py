"""Confidence sequences: their arithmetic, and their error rates when someone looks after every item."""

import numpy as np
import pytest
from scipy import integrate, stats

from scorelens.analysis.inference.sequence import MIXTURE_VARIANCE, Help, Sequence, critical_values

TAIL = 0.025


def followed(values, surprise=0.01, highs=None, units=None, **more):
    values = np.asarray(values, float)
    units = np.arange(len(values)) if units is None else units
    return Sequence(values, values if highs is None else highs, units, surprise, **more)


def ever_misses(sequence, truth):
    band = sequence.band(TAIL)
    return band.low[-1] > truth or band.high[-1] < truth


def test_the_p_value_is_one_over_the_mixture_of_noncentral_t_likelihoods():
    values = np.random.default_rng(0).normal(1, 1, 10)
    t, prior = stats.ttest_1samp(values, 0).statistic, stats.norm(0, MIXTURE_VARIANCE**0.5)
    mixed, _ = integrate.quad(lambda size: stats.nct.pdf(t, 9, size * 10**0.5) * prior.pdf(size), -2, 2.5)
    assert followed(values).estimate(TAIL).p == pytest.approx(stats.t.pdf(t, 9) / mixed, rel=1e-6)


def test_with_many_items_the_width_is_that_of_waudby_smith_et_al():
    # Their Theorem 2.2, for a standard deviation of 1.
    n, rho2 = 100_000, MIXTURE_VARIANCE
    margin = np.sqrt(2 * (n * rho2 + 1) / (n**2 * rho2) * np.log(np.sqrt(n * rho2 + 1) / 0.05))
    assert critical_values(np.array([n]), TAIL)[0] / n**0.5 == pytest.approx(margin, rel=1e-4)


def test_the_p_value_is_below_the_level_exactly_when_the_interval_leaves_out_zero():
    generator = np.random.default_rng(1)
    estimates = [followed(generator.normal(0.3, 1, generator.integers(10, 200))).estimate(TAIL) for _ in range(400)]
    assert [e.p < 0.05 for e in estimates] == [e.low > 0 or e.high < 0 for e in estimates]
    assert 100 < sum(e.p < 0.05 for e in estimates) < 300


def penalties(generator, count):
    return generator.choice([0, 1, 5, 25], count, p=[0.6, 0.25, 0.14, 0.01])


DRAWS = {
    "gaps on a scale": (lambda g, n: g.integers(1, 6, n) - g.integers(1, 6, n), 0, 4),
    "gaps between rare failures": (lambda g, n: 1.0 * (g.random(n) < 0.08) - (g.random(n) < 0.02), 0.06, 1),
    "a pass rate of a half": (lambda g, n: g.random(n) < 0.5, 0.5, 1),
    "a pass rate of 90%": (lambda g, n: g.random(n) < 0.9, 0.9, 1),
    "a pass rate of 98%": (lambda g, n: g.random(n) < 0.98, 0.98, 1),
    "penalties": (penalties, 1.2, 5),
    "gaps between penalties": (lambda g, n: penalties(g, n) - penalties(g, n), 0, 5),
    "gaps to a system without the worst errors": (lambda g, n: penalties(g, n) - penalties(g, n).clip(0, 5), 0.2, 5),
    "votes": (lambda g, n: g.choice([-1, 0, 1], n, p=[0.3, 0.2, 0.5]), 0.2, 2),
}


@pytest.mark.parametrize("kind", DRAWS)
def test_the_interval_holds_at_every_look(kind):
    draw, truth, surprise = DRAWS[kind]
    generator = np.random.default_rng(2)
    bounds = {"a": (0, 1), "penalties": (0, np.inf)}.get(kind.split()[0])
    more = {"bounds": bounds, "are_scores": True} if bounds else {}
    missed = np.mean([ever_misses(followed(draw(generator, 1000), surprise, **more), truth) for _ in range(2000)])
    assert missed <= (0.08 if "worst errors" in kind else 0.06)  # the docs name that weakness


def test_documents_are_the_units():
    generator, units = np.random.default_rng(3), np.repeat(np.arange(80), 8)
    draws = [generator.normal(size=80)[units] + generator.normal(size=640) for _ in range(1000)]
    assert np.mean([ever_misses(followed(values, units=units), 0) for values in draws]) <= 0.05
    assert np.mean([ever_misses(followed(values), 0) for values in draws]) > 0.5


def test_raters_who_skip_one_systems_bad_outputs_cause_no_false_alarms():
    generator, alarms = np.random.default_rng(4), []
    for _ in range(500):
        ours, theirs = generator.integers(1, 6, (2, 400))
        is_skipped = (ours == 1) & (generator.random(400) < 0.7)
        waiting = followed(np.where(is_skipped, 1, ours) - theirs, 4, np.where(is_skipped, 5.0, ours) - theirs)
        alarms.append([ever_misses(waiting, 0), ever_misses(followed((ours - theirs)[~is_skipped], 4), 0)])
    with_waiting, without = np.mean(alarms, axis=0)
    assert with_waiting <= 0.05 < 0.5 < without


@pytest.mark.parametrize(("likeness", "narrowing"), [(0.8, (0.55, 0.75)), (0, (0.98, 1.08))])
def test_a_biased_metric_narrows_the_interval_and_keeps_it_true(likeness, narrowing):
    # With a correlation r, the width falls to the root of 1 - r^2 + r^2 * 300 / 3000, which is 0.65 for 0.8.
    generator, missed, widths = np.random.default_rng(5), [], []
    for _ in range(500):
        ratings = generator.normal(size=3000)
        scores = 7 + likeness * ratings + (1 - likeness**2) ** 0.5 * generator.normal(size=3000)
        helped = followed(ratings[:300], help=Help((scores - scores.mean())[:300], scores.var() / 3000))
        missed.append(ever_misses(helped, 0))
        widths.append([np.ptp(one.estimate(TAIL).span) for one in (helped, followed(ratings[:300]))])
    assert np.mean(missed) <= 0.05
    assert narrowing[0] < np.divide(*np.mean(widths, axis=0)) < narrowing[1]


def test_the_forecast_is_about_when_half_of_the_studies_have_settled():
    generator = np.random.default_rng(6)
    pilot = stats.zscore(generator.normal(size=40), ddof=1) + 0.15
    total = 40 + followed(pilot).items_needed(0.15, TAIL)
    settled = np.mean([followed(generator.normal(0.15, 1, total)).estimate(TAIL).p < 0.05 for _ in range(500)])
    assert 0.5 <= settled <= 0.75
