"""Tables as CSV, whose text stays text in a spreadsheet, and as Parquet."""

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py
import pandas as pd
import pyarrow as pa
from pyarrow import compute, csv

from mbot._errors import InputError

HASH_COLUMNS = ("param_hash", "digest")
FILE_HASH = re.compile(r"[0-9a-f]{32}")
# What a spreadsheet would neither run nor turn into a number, a date or a truth value.
MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
PLAIN_TEXT = rf"(?i)(?!(true|false)$|({MONTHS})[a-z]*[\s./-]*\d)([^\W\d]|\./|\d+\.\d+\.\d+\+)"


def check_table_path(path: Path, suffixes: tuple[str, ...] = (".csv", ".parquet")) -> None:
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{path}: the table's name must end in {' or '.join(suffixes)}")
    if not path.parent.is_dir():
        raise InputError(f"{path}: there is no folder {path.parent}")
    if path.is_dir():
        raise InputError(f"{path} is a folder")
    if (path.is_file() and h5py.is_hdf5(path)) or Path(f"{path}.parts").is_dir():
        raise InputError(f"{path} holds results, and will not be overwritten")


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft that becomes `path` once it is whole: half a table looks like a short one."""
    draft = path.with_name(f".mbot-{os.getpid()}.draft")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_table(table: pd.DataFrame, path: Path) -> None:
    with replacing(path) as draft:
        if path.suffix.lower() == ".parquet":
            table.to_parquet(draft, index=False)
        else:
            write_csv(table, draft)


def write_csv(table: pd.DataFrame, path: Path, guard: str = "'") -> None:
    """`guard` goes before any text that a spreadsheet would interpret. NaN is an empty cell."""
    columns = [_cells(table[name], guard) for name in table]
    names = [_as_text(str(name), guard) for name in table]
    csv.write_csv(pa.table(columns, names=names), str(path))


def _cells(column: "pd.Series[Any]", guard: str) -> Any:
    if pd.api.types.is_numeric_dtype(column):
        return pa.array(column, from_pandas=True)
    if column.name in HASH_COLUMNS:
        return compute.utf8_replace_slice(pa.array(column.astype(str)), 0, 0, "0x")
    if column.name == "run_id":
        return pa.array(column.astype(str))
    codes, labels = pd.factorize(column)
    texts = pa.array([_as_text(str(label), guard) for label in labels], pa.string())
    return texts.take(pa.array(codes, mask=codes < 0))


def _as_text(text: str, guard: str) -> str:
    if guard == "'" and FILE_HASH.fullmatch(text):
        return f"0x{text}"
    return text if re.match(PLAIN_TEXT, text) else guard + text
