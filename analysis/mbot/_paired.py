"""What paired differences, one for each seed, say about the true difference."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from mbot._intervals import Floats, normal_quantile
from mbot._means import Means

Counts = NDArray[np.intp]
Columns = dict[str, NDArray[Any]]

POWER_SCORE = float(special.ndtri(0.8))  # "enough seeds" show a difference four times in five
SCORES = np.linspace(-5, 5, 81)
WEIGHTS = np.exp(-(SCORES**2) / 2) / np.exp(-(SCORES**2) / 2).sum()
BISECTIONS = 22


def t_test(differences: Means, confidence: float) -> Columns:
    """Student's paired test. If every seed gave one difference, the sign test stands in."""
    seeds, z = differences.count, normal_quantile(confidence)
    low, high = differences.interval(confidence)
    with np.errstate(all="ignore"):
        effect = differences.mean / differences.deviation
        p_value = 2 * special.stdtr(seeds - 1, -np.abs(effect) * np.sqrt(seeds))
        needed = ((z + POWER_SCORE) / effect) ** 2 + z * z / 2
    constant = differences.deviation == 0
    p_value[constant] = np.where(differences.mean == 0, 1, 2.0 ** (1 - seeds))[constant]
    needed[constant] = np.where(differences.mean == 0, np.inf, _fewest_seeds(confidence))[constant]
    by_chance = constant & (differences.mean != 0) & (p_value > 1 - confidence)
    low[by_chance] = high[by_chance] = np.nan
    return {"low": low, "high": high, "p_value": p_value, "seeds_needed": needed}


def exact_test(gains: Counts, losses: Counts, seeds: Counts, confidence: float) -> Columns:
    """McNemar's exact test of two paired shares, with the melded interval that agrees with it
    (its coverage is tested by enumeration). Only B succeeds in `gains`, only A in
    `losses`."""
    cases, case_of = np.unique(np.c_[gains, losses, seeds], axis=0, return_inverse=True)
    up, down, total = cases.T
    tail, z = (1 - confidence) / 2, normal_quantile(confidence)
    with np.errstate(all="ignore"):
        shift, changed = np.abs(up - down) / total, (up + down) / total
        spread = z * np.sqrt(changed) + POWER_SCORE * np.sqrt(changed - shift**2)
        needed = (spread / shift) ** 2 + 1 / shift  # the last term allows for whole counts
    columns = {
        "low": _lower_limit(up, down, total, tail),
        "high": -_lower_limit(down, up, total, tail),
        "p_value": np.minimum(1, 2 * special.bdtr(np.minimum(up, down), up + down, 0.5)),
        "seeds_needed": np.maximum(needed, _fewest_seeds(confidence)),
    }
    return {name: values[case_of.ravel()] for name, values in columns.items()}


def _fewest_seeds(confidence: float) -> int:
    """That can pass a sign test, by all agreeing."""
    return math.ceil(1 - math.log2(1 - confidence))


def _lower_limit(gains: Counts, losses: Counts, seeds: Counts, tail: float) -> Floats:
    """The difference is T (2G - 1), where a share T of the seeds change, and a share G of those
    gain. This is its `tail` quantile, with T and G drawn from their cautious beta distributions."""
    changed = gains + losses
    positive = special.bdtr(losses, changed, 0.5) <= tail
    shape = np.where(positive, changed, changed + 1)[:, None]
    rest = seeds[:, None] + 1 - shape
    shares = np.where(rest > 0, special.betaincinv(shape, rest, special.ndtr(SCORES)), 1)
    low, high = np.where(positive, 0.0, -1.0), np.where(positive, 1.0, 0.0)
    for _ in range(BISECTIONS):
        middle = (low + high) / 2
        cut = np.clip((1 + middle[:, None] / shares) / 2, 0, 1)
        below = special.betainc(np.maximum(gains, 1)[:, None], losses[:, None] + 1, cut) @ WEIGHTS
        low, high = np.where(below < tail, [middle, high], [low, middle])
    # With no gain G is 0, and the limit is Clopper and Pearson's.
    worst = np.where(rest > 0, special.betaincinv(shape, rest, 1 - tail), 1)[:, 0]
    return np.where(gains == 0, -worst, (low + high) / 2)
