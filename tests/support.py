"""Reading results with plain h5py, as a check that owes nothing to the product's own reader."""

import json
import time
from pathlib import Path

import h5py
import numpy as np

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
UNRULY = BUILD / "tests" / "unruly.so"


def columns(path):
    """Every column of /runs, with codes turned into their labels."""
    table = {}
    with h5py.File(path) as file:
        for name, dataset in file["runs"].items():
            table[name] = dataset[:]
            if "labels" in dataset.attrs:
                table[name] = np.array(json.loads(dataset.attrs["labels"]))[table[name]]
    return table


def run_ids(table):
    return [f"{h:016x}:{s}" for h, s in zip(table["param_hash"], table["seed"], strict=True)]


def texts(path, dataset):
    with h5py.File(path) as file:
        return list(file[dataset].asstr()[:])


def assert_same_runs(first, second, but=()):
    """Equal in every column but wall_seconds."""
    a, b = columns(first), columns(second)
    assert set(a) == set(b)
    assert len(a["seed"]) > 0
    for name in set(a) - {"wall_seconds", *but}:
        np.testing.assert_array_equal(a[name], b[name], err_msg=name)


def status_of(mbot, output):
    return json.loads(mbot("status", output, "--json").stdout)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result
