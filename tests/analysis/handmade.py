"""Writes results files from the documented layout, for cases that a sweep rarely leaves."""

import json
import zlib
from pathlib import Path

import h5py
import numpy as np

OUTCOMES = ["converged", "diverged", "oscillating", "stalled", "unsettled", "error"]


def parameter(values, default="0", units="", dtype=None):
    return values, dtype, {"role": "parameter", "default": default, "units": units}


def metric(values):
    return values, np.float64, {"role": "metric", "units": "m"}


def write(path, ids, outcomes=None, *, labels=OUTCOMES, digests=None, model="toy", **columns):
    """`ids` are (hash, seed) pairs; a column of text is stored as codes."""
    outcomes = ["converged"] * len(ids) if outcomes is None else outcomes
    identity = {"role": "identity", "units": ""}
    kinds = {"labels": labels, "stable": ["converged"], "undecided": ["unsettled"]}
    columns = {
        "param_hash": ([key for key, _ in ids], np.uint64, identity),
        "seed": ([seed for _, seed in ids], np.uint64, identity),
        "digest": (digests or [1] * len(ids), np.uint64, identity),
        "outcome": (
            [labels.index(outcome) for outcome in outcomes],
            np.int64,
            identity | {key: json.dumps(names) for key, names in kinds.items()},
        ),
        **columns,
    }
    with h5py.File(path, "w") as file:
        file.attrs.update(format=1, model=model)
        file["runs/run"] = np.arange(len(ids))
        for name, (values, dtype, attrs) in columns.items():
            if len(values) and isinstance(values[0], str):
                names = list(dict.fromkeys(values))
                values = [names.index(value) for value in values]
                attrs = attrs | {"labels": json.dumps(names)}
            file["runs"].create_dataset(name, data=np.array(values, dtype)).attrs.update(attrs)
    return path


def publish(file, output, name="segment"):
    """Turns `file` into a segment of `output`."""
    folder = Path(f"{output}.parts")
    folder.mkdir(exist_ok=True)
    return file.rename(folder / f"{name}-{zlib.crc32(file.read_bytes()):08x}.h5")


def segment(output, ids, outcomes=None, name="segment", **options):
    return publish(write(output.with_name("new"), ids, outcomes, **options), output, name)
