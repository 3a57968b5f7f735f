"""Fills numba's cache by one sweep over two items, and then writes the file that is named; see `compiling`."""

import sys
from pathlib import Path

import numpy as np

from explorer.crowd.likelihood.sampler.chain import Chain
from explorer.crowd.likelihood.sampler.sweep import sweep
from explorer.data.answers import Answers

if __name__ == "__main__":
    Chain(Answers.from_groupings(["ab"], ["ll"]), np.full(2, -1), np.random.default_rng(0)).move(sweep)
    receipt = Path(sys.argv[1])
    receipt.parent.mkdir(parents=True, exist_ok=True)
    receipt.touch()
