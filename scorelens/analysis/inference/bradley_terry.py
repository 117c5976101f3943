"""Ranking systems from votes on pairs, by the Bradley-Terry model."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorelens.metrics import Floats, InputError, library, ratio
from scorelens.wording import listing

MAX_SYSTEMS = 300
_CELLS = 400_000  # of the matrices that are fitted at once
_TRACE_OF_A_WIN = 1e-3  # each way in every pair of a resample, in which a system may never lose


def log_strengths(wins: Floats, start: Floats | None = None) -> Floats:
    """Fit the maximum-likelihood strengths, with mean 0, to each matrix of wins [matrix, winner, loser].

    Newton's method fits all resamples at once. Tests hold it equal to evalica's.
    """
    games = wins + wins.swapaxes(1, 2)
    size = wins.shape[1]
    strengths = np.zeros(wins.shape[:2]) + (0 if start is None else start)
    for _ in range(100):
        powers = np.exp(strengths)
        chances = powers[:, :, None] / (powers[:, :, None] + powers[:, None, :])
        surprise = (wins - games * chances).sum(axis=2)
        information = games * chances * (1 - chances)
        curvature = np.eye(size) * information.sum(axis=2)[:, None, :] - information + 1  # the 1 holds the mean at 0
        step = np.linalg.solve(curvature, surprise[:, :, None])[:, :, 0]
        strengths += step / np.maximum(1, np.abs(step).max(axis=1, keepdims=True) / 2)
        if np.abs(step).max() < 1e-6:
            break
    return strengths


class VoteRanking:
    """`votes` is as Ratings.votes gives them. A tie is half a win for each system. Where some system would have no
    strength, a ranking that `ranks_all` adds one tie to every pair."""

    def __init__(self, votes: pd.DataFrame, ranks_all: bool = False) -> None:
        self.votes = votes
        self._ranks_all = ranks_all
        self.systems: list[str] = sorted({*votes["left"].unique(), *votes["right"].unique()})
        if len(self.systems) > MAX_SYSTEMS:
            raise InputError(
                f"A ranking can have up to {MAX_SYSTEMS} systems, and these votes have {len(self.systems):,}."
            )
        self._left = pd.Index(self.systems).get_indexer(pd.Index(votes["left"]))
        self._right = pd.Index(self.systems).get_indexer(pd.Index(votes["right"]))
        self._share = votes["share"].to_numpy(float)
        self._items, self.item_ids = pd.factorize(votes["item"], sort=True)

    def _tally(self, left: NDArray[Any], right: NDArray[Any]) -> Floats:
        """Sum what each vote gives its left and its right system, to give [system, opponent]."""
        table = np.zeros((len(self.systems), len(self.systems)))
        np.add.at(table, (self._left, self._right), left)
        np.add.at(table, (self._right, self._left), right)
        return table

    @cached_property
    def wins(self) -> Floats:
        return self._tally(self._share, 1 - self._share)

    @cached_property
    def head_to_head(self) -> Floats:
        """This is each system's share of wins against each other one, or NaN if they never met."""
        return ratio(self.wins, self.wins + self.wins.T, np.nan)

    @cached_property
    def _outcomes(self) -> list[Floats]:
        return [self._tally(self._share == share, self._share == 1 - share) for share in (1, 0.5, 0)]

    @cached_property
    def record(self) -> NDArray[np.int_]:
        """This has each system's wins, ties and losses [system, outcome]."""
        return np.column_stack([table.sum(axis=1) for table in self._outcomes]).astype(int)

    def meetings(self, system: str, opponent: str) -> tuple[int, int, int]:
        """Count the system's wins, ties and losses against the opponent."""
        cell = self.systems.index(system), self.systems.index(opponent)
        wins, ties, losses = (int(table[cell]) for table in self._outcomes)
        return wins, ties, losses

    def by_item(self, system: str, opponent: str) -> tuple[Floats, Floats]:
        """Count the system's wins over the opponent, and their meetings, for each of `item_ids`."""
        ours, theirs = (self.systems.index(name) if name in self.systems else -1 for name in (system, opponent))
        on_left = (self._left == ours) & (self._right == theirs)
        on_right = (self._left == theirs) & (self._right == ours)
        wins = on_left * self._share + on_right * (1 - self._share)
        return np.bincount(self._items, wins).astype(float), np.bincount(self._items, on_left | on_right).astype(float)

    @cached_property
    def _added_ties(self) -> Floats:
        are_needed = self._ranks_all and self._groups("strong").max() > 0
        return (1 - np.eye(len(self.systems))) * (0.5 if are_needed else 0)

    def _groups(self, connection: str) -> NDArray[np.intp]:
        _, groups = library("scipy.sparse.csgraph").connected_components(self.wins > 0, connection=connection)
        return np.asarray(groups)

    @cached_property
    def _ranked(self) -> NDArray[np.intp]:
        """Strengths exist only among systems that each have a chain of wins or ties to every other. These are the
        largest such group."""
        if self._added_ties.any():
            return np.arange(len(self.systems))
        groups = self._groups("strong")
        members = np.flatnonzero(groups == np.bincount(groups).argmax())
        return members if len(members) > 1 else members[:0]

    @cached_property
    def strengths(self) -> Floats:
        strengths = np.full(len(self.systems), np.nan)
        if len(ranked := self._ranked):
            strengths[ranked] = log_strengths((self.wins + self._added_ties)[np.ix_(ranked, ranked)][None])[0]
        return strengths

    def strengths_under(self, weights: Floats) -> Floats:
        """Fit the strengths under each weighting of `item_ids`, to give [weighting, system]."""
        ranked, size = self._ranked, len(self.systems)
        strengths = np.full((len(weights), size), np.nan)
        if not len(ranked):
            return strengths
        cells = np.concatenate([self._left * size + self._right, self._right * size + self._left])
        shares = np.concatenate([self._share, 1 - self._share])
        shape = (len(self.item_ids), size**2)
        wins_by_item = library("scipy.sparse").csr_array((shares, (np.tile(self._items, 2), cells)), shape=shape)
        step = max(1, _CELLS // size**2)
        for start in range(0, len(weights), step):
            wins = (weights[start : start + step] @ wins_by_item).reshape(-1, size, size) + self._added_ties
            wins = wins[:, ranked][:, :, ranked] + _TRACE_OF_A_WIN * (1 - np.eye(len(ranked)))
            strengths[start : start + step, ranked] = log_strengths(wins, self.strengths[ranked])
        return strengths

    @cached_property
    def order(self) -> list[int]:
        """These are positions in `systems`, strongest first. Those with no strength follow, by their share of wins."""
        shares = self.wins.sum(axis=1) / self.record.sum(axis=1)
        order: list[int] = np.lexsort((-shares, -np.nan_to_num(self.strengths, nan=-np.inf))).tolist()
        return order

    @property
    def notes(self) -> list[str]:
        if self._added_ties.any():
            return ["Some system has no chain of wins to the others, so the strengths count one more tie in each pair."]
        notes = []
        names = np.array(self.systems)
        if (groups := self._groups("weak")).max() > 0:
            apart = "; ".join(listing(names[groups == group].tolist(), 3) for group in range(min(groups.max() + 1, 5)))
            notes.append(
                f"The votes do not connect the systems. These groups were never compared with each other: {apart}."
            )
        wins, ties, losses = self.record.T
        for verb, count in (("lost", losses), ("won", wins)):
            if never := names[count + ties == 0].tolist():
                notes.append(f"{listing(never)} never {verb} or tied, so no strength can be estimated.")
        if unranked := names[np.isnan(self.strengths)].tolist():
            notes.append(
                f"The strength is n/a for {listing(unranked)}. A strength needs both a win and a loss against the "
                "other systems, direct or indirect. A tie counts as both."
            )
        return notes
