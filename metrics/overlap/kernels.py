"""The counting loops, over token ids. Tests hold each one equal to its reference library.

They are plain Python that Numba can compile; counting.py decides when it does. Texts lie end to end in
`tokens`, text t being tokens[starts[t]:starts[t + 1]]. `pairs` has a row per segment: the candidate's
text number, then its references', padded with -1.
"""

import math

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int32]

# Tercom's limits, as in sacrebleu.metrics.lib_ter.
MAX_SHIFT_SIZE, MAX_SHIFT_DISTANCE, MAX_SHIFT_CANDIDATES, BEAM_WIDTH = 10, 50, 1000, 25
FAR = 1 << 28
ROOT, EMPTY = -1, -2  # the parent of a unigram, and of a free slot
KEEP, REPLACE, DELETE, INSERT = 0, 1, 2, 3


def _filled(size: int, value: int) -> Ints:
    """Numba compiles np.full and np.zeros afresh for each shape and type, which is most of a first run's wait."""
    numbers = np.empty(size, np.int32)
    for position in range(size):
        numbers[position] = value
    return numbers


def _slot(parents: Ints, labels: Ints, parent: int, token: int) -> int:
    """Where the n-gram `parent` + `token` is, or would go, in an open-addressed table. Its slot is its number."""
    mask = len(parents) - 1
    slot = (((parent + 1) * 2654435761 + token * 1597334677) >> 9) & mask
    while parents[slot] != EMPTY and (parents[slot] != parent or labels[slot] != token):
        slot = (slot + 1) & mask
    return slot


def _same_references(pairs: Ints, row: int, other: int) -> bool:
    column = 1
    while column < pairs.shape[1] and pairs[row, column] == pairs[other, column]:
        column += 1
    return bool(column == pairs.shape[1])


def ngram_matches(tokens: Ints, starts: Ints, pairs: Ints, order: int, matches: Ints) -> None:
    """Adds up clipped `matches` [segment, reference, order]; the last "reference" is the maximum over all of them.

    The references' n-grams go into a trie once for all the neighbouring segments that share them. An n-gram has a
    chain of entries, one for each reference that holds it, so memory grows with the text and not with its square.
    """
    width = pairs.shape[1] - 1
    first = 0
    while first < len(pairs):
        room = 1
        for k in range(width):
            text = pairs[first, k + 1]
            if text >= 0:
                room += int(starts[text + 1] - starts[text]) * order
        slots = 4
        while slots < 2 * room:
            slots *= 2
        parents, labels, latest = _filled(slots, EMPTY), _filled(slots, 0), _filled(slots, -1)
        holders, counts, earlier = _filled(room, 0), _filled(room, 0), _filled(room, 0)
        entries = 0
        for k in range(width):
            text = pairs[first, k + 1]
            if text < 0:
                break
            for start in range(starts[text], starts[text + 1]):
                node = ROOT
                for position in range(start, min(start + order, starts[text + 1])):
                    slot = _slot(parents, labels, node, int(tokens[position]))
                    parents[slot], labels[slot], node = node, tokens[position], slot
                    if latest[node] < 0 or holders[latest[node]] != k:
                        holders[entries], earlier[entries], latest[node] = k, latest[node], entries
                        entries += 1
                    counts[latest[node]] += 1
        row = first
        while row < len(pairs) and _same_references(pairs, row, first):
            seen, text = _filled(entries, 0), pairs[row, 0]
            for start in range(starts[text], starts[text + 1]):
                node = ROOT
                for position in range(start, min(start + order, starts[text + 1])):
                    node = _slot(parents, labels, node, int(tokens[position]))
                    entry = latest[node]
                    if entry < 0:
                        break
                    seen[entry] += 1
                    times, matched = seen[entry], 0
                    while entry >= 0:
                        if times <= counts[entry]:
                            matches[row, holders[entry], position - start] += 1
                            matched = 1
                        entry = earlier[entry]
                    matches[row, width, position - start] += matched
            row += 1
        first = row


def common_subsequence(reference: Ints, candidate: Ints) -> Ints:
    """For each reference token, its partner in a longest common subsequence, or -1. Ties as in rouge-score."""
    table = np.zeros((len(reference) + 1, len(candidate) + 1), np.int16)
    for i in range(len(reference)):
        for j in range(len(candidate)):
            same = reference[i] == candidate[j]
            table[i + 1, j + 1] = table[i, j] + 1 if same else max(table[i, j + 1], table[i + 1, j])
    partners = np.full(len(reference), -1, np.int32)
    i, j = len(reference), len(candidate)
    while i > 0 and j > 0:
        if reference[i - 1] == candidate[j - 1]:
            i, j = i - 1, j - 1
            partners[i] = j
        elif table[i, j - 1] > table[i - 1, j]:
            j -= 1
        else:
            i -= 1
    return partners


def lcs_lengths(tokens: Ints, starts: Ints, pairs: Ints, lengths: Ints) -> None:
    """Fills in the `lengths` [segment, reference] of the longest common subsequences, in linear memory."""
    for row in range(len(pairs)):
        candidate = tokens[starts[pairs[row, 0]] : starts[pairs[row, 0] + 1]]
        for k, text in enumerate(pairs[row, 1:]):
            if text < 0:
                break
            best = _filled(len(candidate) + 1, 0)
            for token in tokens[starts[text] : starts[text + 1]]:
                diagonal = 0
                for j in range(len(candidate)):
                    above = best[j + 1]
                    best[j + 1] = diagonal + 1 if token == candidate[j] else max(above, best[j])
                    diagonal = above
            lengths[row, k] = best[-1]


def _beam_distance(candidate: Ints, reference: Ints, table: Ints) -> int:
    """Edit distance near the diagonal. Cells outside the beam are never written, so `table` can be reused."""
    slope = len(reference) / len(candidate) if len(candidate) else 1.0
    beam = math.ceil(slope / 2 + BEAM_WIDTH) if slope / 2 > BEAM_WIDTH else BEAM_WIDTH
    for i in range(1, len(candidate) + 1):
        middle = math.floor(i * slope)
        end = len(reference) + 1 if i == len(candidate) else min(len(reference) + 1, middle + beam)
        if middle - beam <= 0:
            table[i, 0] = table[i - 1, 0] + 1
        for j in range(max(1, middle - beam), end):
            across = table[i - 1, j - 1] + (candidate[i - 1] != reference[j - 1])
            table[i, j] = min(across, table[i - 1, j] + 1, table[i, j - 1] + 1, FAR)
    return int(table[-1, -1])


def _trace(candidate: Ints, reference: Ints, table: Ints) -> tuple[Ints, Ints, Ints]:
    """The edit of each candidate word and of each reference word, and where each of the latter aligns."""
    i, j = len(candidate), len(reference)
    ours, theirs, aligned = _filled(i, KEEP), _filled(j, KEEP), _filled(j, 0)
    while i > 0 or j > 0:
        differ = i > 0 and j > 0 and candidate[i - 1] != reference[j - 1]
        if i > 0 and j > 0 and table[i, j] == table[i - 1, j - 1] + differ:
            i, j = i - 1, j - 1
            ours[i] = theirs[j] = REPLACE if differ else KEEP
            aligned[j] = i
        elif i > 0 and table[i, j] == table[i - 1, j] + 1:
            i -= 1
            ours[i] = DELETE
        else:
            j -= 1
            theirs[j], aligned[j] = INSERT, i - 1
    return ours, theirs, aligned


def _shifted(words: Ints, start: int, length: int, target: int) -> Ints:
    """`words` with a block moved to `target`, which Tercom counts before the block is taken out."""
    place = target - length if target > start + length else min(target, len(words) - length)
    moved = _filled(len(words), 0)
    for i in range(len(words)):
        if place <= i < place + length:
            moved[i] = words[start + i - place]
        else:
            rest = i if i < place else i - length
            moved[i] = words[rest if rest < start else rest + length]
    return moved


def edit_script(candidate: Ints, reference: Ints) -> tuple[int, Ints, Ints, Ints]:
    """Tercom's greedy search: the edit count, the shifts (start, length, target), and the edits left after."""
    table = np.empty((len(candidate) + 1, len(reference) + 1), np.int32)
    for i in range(len(candidate) + 1):
        for j in range(len(reference) + 1):
            table[i, j] = FAR if i else j
    shifts = np.empty((len(candidate) + len(reference) + 1, 3), np.int32)
    made = tried = 0
    while True:
        distance = _beam_distance(candidate, reference, table)
        ours, theirs, aligned = _trace(candidate, reference, table)
        best = (0, 0, 0, 0)
        for start in range(len(candidate)):
            for goal in range(max(0, start - MAX_SHIFT_DISTANCE), min(len(reference), start + MAX_SHIFT_DISTANCE + 1)):
                wrong_here = wrong_there = False
                for length in range(1, min(MAX_SHIFT_SIZE, len(candidate) - start, len(reference) - goal) + 1):
                    if candidate[start + length - 1] != reference[goal + length - 1] or tried >= MAX_SHIFT_CANDIDATES:
                        break
                    wrong_here |= ours[start + length - 1] != KEEP
                    wrong_there |= theirs[goal + length - 1] != KEEP
                    if not (wrong_here and wrong_there) or start <= aligned[goal] < start + length:
                        continue
                    previous = -1
                    for after in range(goal - 1, goal + length):
                        target = 0 if after < 0 else int(aligned[after]) + 1
                        if target != previous:
                            previous, tried = target, tried + 1
                            left = _beam_distance(_shifted(candidate, start, length, target), reference, table)
                            if (distance - left, length, -start, -target) > best:
                                best = (distance - left, length, -start, -target)
        if best[0] <= 0 or tried >= MAX_SHIFT_CANDIDATES:
            return made + distance, shifts[:made], ours, theirs
        shifts[made, 0], shifts[made, 1], shifts[made, 2] = -best[2], best[1], -best[3]
        candidate = _shifted(candidate, -best[2], best[1], -best[3])
        made += 1


def edit_counts(tokens: Ints, starts: Ints, pairs: Ints, edits: Ints) -> None:
    """Fills in TER's `edits` [segment, reference], where there is such a reference."""
    for row in range(len(pairs)):
        candidate = tokens[starts[pairs[row, 0]] : starts[pairs[row, 0] + 1]]
        for k, text in enumerate(pairs[row, 1:]):
            if text >= 0:
                edits[row, k] = edit_script(candidate, tokens[starts[text] : starts[text + 1]])[0]


def apply_shift(words: Ints, shift: Ints) -> Ints:
    return _shifted(words, int(shift[0]), int(shift[1]), int(shift[2]))


CALLED_BY_KERNELS = (_filled, _slot, _same_references, _beam_distance, _trace, _shifted, edit_script)
