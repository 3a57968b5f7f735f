"""One Gibbs sweep over a partition, as the loop that it is. Load it through `compiling.compiled_sweep`."""

from typing import NamedTuple

import numpy as np
from numba import njit

from explorer.crowd.likelihood.sampler.terms import N_LEVELS, Rows, Terms

_MOST_CHOICES, _HOPELESS = 8, 20.0
"""A unit weighs at most this many clusters, and none that its own answers put this many nats behind the best."""
_NEVER = -1e300
_MOVING, _NEW = -1, -2
_BETWEEN, _INSIDE = 0, 1

compiled = njit(fastmath=True, nogil=True, cache=True, error_model="numpy")
inlined = njit(fastmath=True, forceinline=True, error_model="numpy")


class _Blocks(NamedTuple):
    """A hash table from two clusters to the row of `totals` that sums their evidence. Row 0 stays empty."""

    rows: np.ndarray
    keys: np.ndarray
    totals: np.ndarray
    used: np.ndarray


class _Met(NamedTuple):
    """Slot 0 is the moving unit, and each cluster that it was compared with gets one more.

    `said` is the (slots, levels) evidence of the unit's pairs with each, and `score` the log-odds of joining it.
    """

    slot_of: np.ndarray
    cluster: np.ndarray
    said: np.ndarray
    score: np.ndarray
    apart: np.ndarray


@compiled
def sweep(labels: np.ndarray, units: Rows, terms: Terms, luck: np.ndarray) -> None:
    """Each unit, a set of items of one cluster, joins a cluster that it was compared with, or stays alone.

    `labels` lie below n and are changed in place. `luck` has a uniform random number for each unit.
    """
    n, blocks = len(labels), _blocks_of(labels, terms)
    met = _Met(
        np.zeros(n, np.int64), np.zeros(n, np.int64), np.zeros((n, N_LEVELS)), np.zeros(n), np.zeros(n)
    )
    size, unused, n_unused = np.zeros(n, np.int64), np.zeros(n, np.int64), 0
    for label in labels:
        size[label] += 1
    for label in range(n):
        unused[n_unused] = label
        n_unused += size[label] == 0

    for unit in range(len(luck)):
        members = units.entries[units.starts[unit] : units.starts[unit + 1]]
        old = labels[members[0]]
        _relabel(labels, members, _MOVING)
        size[old] -= len(members)
        unused[n_unused] = old
        n_unused += size[old] == 0
        slots = _gather(terms, labels, members, met)
        _book(blocks, old, met, slots, -1.0)

        _score_directly(terms, blocks, size, n - n_unused, len(members), met, slots)
        slot = _choose(terms.bells, blocks, met, slots, luck[unit])

        n_unused -= slot == 0
        new = met.cluster[slot] if slot else unused[n_unused]
        _relabel(labels, members, new)
        size[new] += len(members)
        _book(blocks, new, met, slots, 1.0)


@inlined
def _gather(terms: Terms, labels: np.ndarray, members: np.ndarray, met: _Met) -> int:
    """Fill the slots with the unit's evidence, pull and coupling, and count them."""
    slots, said, score, slot_of = 1, met.said, met.score, met.slot_of
    for level in range(N_LEVELS):
        said[0, level] = 0.0
    for item in members:
        for entry in range(terms.pairs_of.starts[item], terms.pairs_of.starts[item + 1]):
            pair = terms.pairs_of.entries[entry]
            partner = terms.ends[pair] - item
            cluster = labels[partner]
            if cluster != _MOVING and slot_of[cluster] == 0:
                slot_of[cluster], met.cluster[slots], score[slots] = slots, cluster, 0.0
                for level in range(N_LEVELS):
                    said[slots, level] = 0.0
                slots += 1
            if cluster != _MOVING or item < partner:
                slot = 0 if cluster == _MOVING else slot_of[cluster]
                score[slot] += terms.pull[pair]
                for level in range(N_LEVELS):
                    said[slot, level] += terms.evidence[pair, level]
        for entry in range(terms.triads_of.starts[item], terms.triads_of.starts[item + 1]):
            triad = terms.triads_of.entries[entry]
            three = (
                labels[terms.triads[triad, 0]],
                labels[terms.triads[triad, 1]],
                labels[terms.triads[triad, 2]],
            )
            for target in three:
                if target != _MOVING:
                    gain = (
                        terms.coupling[triad, _case(three, target)]
                        - terms.coupling[triad, _case(three, _NEW)]
                    )
                    # This line is reached once for each moving item of the triad and each in the target.
                    score[slot_of[target]] += gain / (_count(three, _MOVING) * _count(three, target))
    for each in range(1, slots):
        slot_of[met.cluster[each]] = 0
    return slots


@inlined
def _score_directly(
    terms: Terms, blocks: _Blocks, size: np.ndarray, k: int, mass: int, met: _Met, slots: int
) -> None:
    """Add what each cluster's size and the unit's answers with it say for joining it."""
    bells, totals, said, score = terms.bells, blocks.totals, met.said, met.score
    score[0] = terms.by_count[k + 1] - terms.by_count[k]
    alone = terms.by_size[mass] + _summed_out(bells, _INSIDE, totals, 0, said, 0, 1.0, 0.0)
    for slot in range(1, slots):
        cluster = met.cluster[slot]
        row = blocks.rows[_place(blocks, cluster, cluster)]
        met.apart[slot] = _summed_out(bells, _BETWEEN, totals, 0, said, slot, 0.0, 1.0)
        score[slot] += terms.by_size[size[cluster] + mass] - terms.by_size[size[cluster]] - alone
        score[slot] += _summed_out(bells, _INSIDE, totals, row, said, slot, 1.0, 1.0) - met.apart[slot]
        if size[cluster] > 1:
            score[slot] -= _summed_out(bells, _INSIDE, totals, row, said, slot, 0.0, 0.0)


@inlined
def _choose(bells: np.ndarray, blocks: _Blocks, met: _Met, slots: int, luck: float) -> int:
    """Draw a slot. The best ones also gain or lose by how they and the unit are judged against third clusters."""
    chosen, best, log_total = 0, met.score[0], met.score[0]
    for _ in range(min(slots - 1, _MOST_CHOICES)):
        slot = 1
        for rival in range(2, slots):
            if met.score[rival] > met.score[slot]:
                slot = rival
        score, met.score[slot] = met.score[slot], _NEVER
        best = max(best, score)
        if score < best - _HOPELESS:
            break
        for third in range(1, slots):
            row = blocks.rows[_place(blocks, met.cluster[slot], met.cluster[third])]
            if row and third != slot:
                score += _summed_out(bells, _BETWEEN, blocks.totals, row, met.said, third, 0.0, 1.0)
                score -= _summed_out(bells, _BETWEEN, blocks.totals, row, met.said, third, 0.0, 0.0)
                score -= met.apart[third]
        # It replaces the choice so far with its share of the odds so far, and the rest of the luck is used again.
        log_total = max(log_total, score) + np.log1p(np.exp(-abs(log_total - score)))
        share = np.exp(score - log_total)
        if luck < share:
            chosen, luck = slot, luck / share
        else:
            luck = (luck - share) / (1 - share)
    return chosen


@inlined
def _summed_out(
    bells: np.ndarray,
    side: int,
    totals: np.ndarray,
    row: int,
    said: np.ndarray,
    slot: int,
    own: float,
    met: float,
) -> float:
    """A block's log-likelihood, with or without (1 or 0) the unit's `own` pairs and those that it `met` in a slot."""
    top, total = _NEVER, 0.0
    for level in range(N_LEVELS):
        top = max(
            top, bells[side, level] + totals[row, level] + own * said[0, level] + met * said[slot, level]
        )
    for level in range(N_LEVELS):
        total += _exp(
            bells[side, level] + totals[row, level] + own * said[0, level] + met * said[slot, level] - top
        )
    return top + np.log(total)


@inlined
def _exp(x: float) -> float:
    """exp(x) within 0.0003 for x ≤ 0, in a fraction of the time."""
    power = 1 + max(x, -30.0) / 1024
    for _ in range(10):
        power *= power
    return power


@compiled
def _blocks_of(labels: np.ndarray, terms: Terms) -> _Blocks:
    # Each pair starts in one block, and can open another when either of its items moves.
    most, places = 3 * len(terms.ends) + 2 * len(labels) + 1, 1
    while places <= most:
        places *= 2
    blocks = _Blocks(
        np.zeros(places, np.int32), np.empty(most, np.int64), np.empty((most, N_LEVELS)), np.ones(1, np.int64)
    )
    _empty(blocks.totals, 0)
    for item in range(len(labels)):
        for entry in range(terms.pairs_of.starts[item], terms.pairs_of.starts[item + 1]):
            pair = terms.pairs_of.entries[entry]
            if 2 * item < terms.ends[pair]:
                _add(blocks, labels[item], labels[terms.ends[pair] - item], terms.evidence, pair, 1.0)
    return blocks


@inlined
def _book(blocks: _Blocks, cluster: int, met: _Met, slots: int, sign: float) -> None:
    """Add the unit's evidence to the blocks of this cluster, or take it away."""
    for slot in range(slots):
        _add(blocks, cluster, met.cluster[slot] if slot else cluster, met.said, slot, sign)


@inlined
def _add(blocks: _Blocks, one: int, other: int, evidence: np.ndarray, source: int, sign: float) -> None:
    place = _place(blocks, one, other)
    if blocks.rows[place] == 0:
        blocks.rows[place], blocks.keys[blocks.used[0]] = blocks.used[0], _key(one, other)
        _empty(blocks.totals, blocks.used[0])
        blocks.used[0] += 1
    row = blocks.rows[place]
    for level in range(N_LEVELS):
        blocks.totals[row, level] += sign * evidence[source, level]


@inlined
def _place(blocks: _Blocks, one: int, other: int) -> int:
    """Where the block of two clusters is in the table, or would be."""
    key, last = _key(one, other), len(blocks.rows) - 1
    place = (key * 0x9E3779B97F4A7C1 >> 32) & last
    while blocks.rows[place] and blocks.keys[blocks.rows[place]] != key:
        place = (place + 1) & last
    return place


@inlined
def _key(one: int, other: int) -> int:
    return (min(one, other) << 24) + max(one, other)


@inlined
def _case(three: tuple[int, int, int], target: int) -> int:
    """Which pairs of these labels are equal, as three bits, once the moving items are in the `target`."""
    a, b, c = three
    a, b, c = target if a == _MOVING else a, target if b == _MOVING else b, target if c == _MOVING else c
    return 4 * (a == b) + 2 * (a == c) + (b == c)


@inlined
def _count(three: tuple[int, int, int], label: int) -> int:
    return (three[0] == label) + (three[1] == label) + (three[2] == label)


@inlined
def _relabel(labels: np.ndarray, members: np.ndarray, label: int) -> None:
    for item in members:
        labels[item] = label


@inlined
def _empty(totals: np.ndarray, row: int) -> None:
    for level in range(N_LEVELS):
        totals[row, level] = 0.0
