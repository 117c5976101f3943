"""Ranking systems from votes on pairs, by the Bradley-Terry model."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorelens.metrics import Dataset, Floats, InputError, library, ratio
from scorelens.scoring.results import finite
from scorelens.wording import listing, plural

from .resampling import DEFAULT_SEED, MIN_ROWS, RESAMPLES, Interval, bootstrap_weights, interval, wilson

MAX_SYSTEMS = 300
_CELLS = 400_000  # of the matrices that are fitted at once
_TRACE_OF_A_WIN = 1e-3  # each way in every pair of a resample, in which a system may never lose


def log_strengths(wins: Floats, start: Floats | None = None) -> Floats:
    """The maximum-likelihood strengths, with mean 0, for each matrix of wins [matrix, winner, loser]. By Newton's
    method, which fits all resamples at once; tests hold it equal to evalica's."""
    games, size = wins + wins.swapaxes(1, 2), wins.shape[1]
    strengths = np.zeros(wins.shape[:2]) + (0 if start is None else start)
    for _ in range(100):
        powers = np.exp(strengths)
        chances = powers[:, :, None] / (powers[:, :, None] + powers[:, None, :])
        surprise, information = (wins - games * chances).sum(axis=2), games * chances * (1 - chances)
        curvature = np.eye(size) * information.sum(axis=2)[:, None, :] - information + 1  # the 1 holds the mean at 0
        step = np.linalg.solve(curvature, surprise[:, :, None])[:, :, 0]
        strengths += step / np.maximum(1, np.abs(step).max(axis=1, keepdims=True) / 2)
        if np.abs(step).max() < 1e-6:
            break
    return strengths


class Lead(NamedTuple):
    gap: float
    span: Interval | None
    standard_error: float


@dataclass(frozen=True)
class Lean:
    """How often one sort of output won, of the votes that were no tie."""

    what: str
    wins: int
    votes: int

    @property
    def sentence(self) -> str:
        low, high = wilson(self.wins / self.votes, self.votes)
        share = f"{self.wins / self.votes:.0%} ({low:.0%} to {high:.0%})"
        return f"The {self.what} output won {share} of the {plural(self.votes, 'vote')} with a winner."


class VoteRanking:
    """`votes` is as from Ratings.votes. A tie is half a win for each."""

    def __init__(self, votes: pd.DataFrame, dimension: str, seed: int = DEFAULT_SEED) -> None:
        self.votes, self.dimension, self._seed = votes, dimension, seed
        self.systems: list[str] = sorted({*votes["left"].unique(), *votes["right"].unique()})
        if len(self.systems) > MAX_SYSTEMS:
            raise InputError(
                f"A ranking holds up to {MAX_SYSTEMS} systems, and these votes have {len(self.systems):,}."
            )
        self._left, self._right = (
            pd.Index(self.systems).get_indexer(pd.Index(votes[side])) for side in ("left", "right")
        )
        self._share = votes["share"].to_numpy(float)
        self._items, self.item_ids = pd.factorize(votes["item"], sort=True)
        self.items = len(self.item_ids)

    def _tally(self, left: NDArray[Any], right: NDArray[Any]) -> Floats:
        """What each vote gives its left and its right system, summed [system, opponent]."""
        table = np.zeros((len(self.systems),) * 2)
        np.add.at(table, (self._left, self._right), left)
        np.add.at(table, (self._right, self._left), right)
        return table

    @cached_property
    def wins(self) -> Floats:
        return self._tally(self._share, 1 - self._share)

    @cached_property
    def head_to_head(self) -> Floats:
        """Each system's share of wins against each other; NaN if they never met."""
        return ratio(self.wins, self.wins + self.wins.T, np.nan)

    @cached_property
    def _outcomes(self) -> list[Floats]:
        return [self._tally(self._share == share, self._share == 1 - share) for share in (1, 0.5, 0)]

    @cached_property
    def record(self) -> NDArray[np.int_]:
        """Wins, ties and losses [system, outcome]."""
        return np.column_stack([table.sum(axis=1) for table in self._outcomes]).astype(int)

    def _groups(self, connection: str) -> NDArray[np.intp]:
        _, groups = library("scipy.sparse.csgraph").connected_components(self.wins > 0, connection=connection)
        return np.asarray(groups)

    @cached_property
    def _ranked(self) -> NDArray[np.intp]:
        """Strengths exist only among systems that each have a chain of wins or ties to every other. These are the
        largest such group."""
        groups = self._groups("strong")
        members = np.flatnonzero(groups == np.bincount(groups).argmax())
        return members if len(members) > 1 else members[:0]

    @cached_property
    def strengths(self) -> Floats:
        found = np.full(len(self.systems), np.nan)
        if len(ranked := self._ranked):
            found[ranked] = log_strengths(self.wins[np.ix_(ranked, ranked)][None])[0]
        return found

    def strengths_under(self, weights: Floats) -> Floats:
        """[weighting, system], for weightings of `item_ids`."""
        ranked, size = self._ranked, len(self.systems)
        found = np.full((len(weights), size), np.nan)
        if len(ranked):
            cells = np.concatenate([self._left * size + self._right, self._right * size + self._left])
            entries = np.concatenate([self._share, 1 - self._share]), (np.tile(self._items, 2), cells)
            by_item = library("scipy.sparse").csr_array(entries, shape=(self.items, size**2))
            for start in range(0, len(weights), step := max(1, _CELLS // size**2)):
                wins = (weights[start : start + step] @ by_item).reshape(-1, size, size)[:, ranked][:, :, ranked]
                wins += _TRACE_OF_A_WIN * (1 - np.eye(len(ranked)))
                found[start : start + step, ranked] = log_strengths(wins, self.strengths[ranked])
        return found

    @cached_property
    def samples(self) -> Floats:
        """Strengths [resample, system], drawing items with all their votes."""
        if self.items < MIN_ROWS:
            return np.full((RESAMPLES, len(self.systems)), np.nan)
        return np.concatenate(list(map(self.strengths_under, bootstrap_weights(self.items, RESAMPLES, self._seed))))

    def meetings(self, first: int, second: int) -> tuple[int, int, int]:
        """The first system's wins, ties and losses against the second."""
        wins, ties, losses = (int(table[first, second]) for table in self._outcomes)
        return wins, ties, losses

    @cached_property
    def intervals(self) -> list[Interval | None]:
        return [interval(column, self.items) for column in self.samples.T]

    @cached_property
    def order(self) -> list[int]:
        """Positions in `systems`, strongest first; then those with no strength, by their share of wins."""
        shares = self.wins.sum(axis=1) / self.record.sum(axis=1)
        return np.lexsort((-shares, -np.nan_to_num(self.strengths, nan=-np.inf))).tolist()  # type: ignore[no-any-return]

    @cached_property
    def lead(self) -> Lead | None:
        """Of the strongest system over the second, if every system has a strength."""
        if len(self._ranked) < len(self.systems):
            return None
        first, second = self.order[:2]
        gaps = self.samples[:, first] - self.samples[:, second]
        return Lead(
            float(self.strengths[first] - self.strengths[second]), interval(gaps, self.items), float(gaps.std())
        )

    @property
    def notes(self) -> list[str]:
        notes, names = [], np.array(self.systems)
        if (groups := self._groups("weak")).max() > 0:
            apart = "; ".join(listing(names[groups == group].tolist(), 3) for group in range(min(groups.max() + 1, 5)))
            notes.append(f"The votes do not connect the systems. No pair joins these groups: {apart}.")
        for verb, outcomes in (("lost", self.record[:, 1:]), ("won", self.record[:, :2])):
            if never := names[outcomes.sum(axis=1) == 0].tolist():
                notes.append(f"{listing(never)} never {verb} or tied, which puts no bound on a strength.")
        if unranked := names[np.isnan(self.strengths)].tolist():
            notes.append(f"The strength is n/a for {listing(unranked)}: no chain of wins leads both there and back.")
        if self.items < MIN_ROWS:
            notes.append(f"There are no intervals: they need {MIN_ROWS} items, and the votes have {self.items}.")
        return notes

    @property
    def sentence(self) -> str:
        if self.lead is None:
            return f"These votes cannot rank all the systems. {self.notes[0]}"
        (gap, span, _), (first, second) = self.lead, (self.systems[k] for k in self.order[:2])
        chance, *ends = (f"{1 / (1 + np.exp(-value)):.0%}" for value in (gap, *(span or ())))
        odds = f"would win {chance}" + (f" ({' to '.join(ends)})" if span else "") + " of their meetings"
        if span and span[0] > 0:
            return f"{first} is preferred most. Against {second}, the next, it {odds}."
        return f"These {plural(len(self.votes), 'vote')} cannot tell {first} and {second} apart: {first} {odds}."

    def leans(self, texts: Dataset | None = None) -> list[Lean]:
        """To the left side and, where the texts are known, to the longer output."""
        decided = self.votes[self.votes["share"] != 0.5]
        leans = [Lean("left", int(decided["share"].sum()), len(decided))]
        longer_won = []
        for item, left, right, share in decided[["item", "left", "right", "share"]].itertuples(index=False):
            if texts and item in texts.rows and {left, right} <= texts.outputs.keys():
                lengths = [len(texts.segment(system, texts.rows[item]).candidate.strip()) for system in (left, right)]
                longer_won += [(lengths[0] > lengths[1]) == (share == 1)] if lengths[0] != lengths[1] else []
        return [lean for lean in (*leans, Lean("longer", sum(longer_won), len(longer_won))) if lean.votes]

    def with_seed(self, seed: int) -> "VoteRanking":
        return self if seed == self._seed else VoteRanking(self.votes, self.dimension, seed)

    def entries(self) -> list[dict[str, Any]]:
        found = []
        for k in self.order:
            (low, high), (wins, ties, losses) = self.intervals[k] or (None, None), self.record[k].tolist()
            entry = {"system": self.systems[k], "dimension": self.dimension, "strength": finite(self.strengths[k])}
            tally = {"n": wins + ties + losses, "wins": wins, "ties": ties, "losses": losses}
            found.append(entry | {"low": low, "high": high} | tally)
        return found
