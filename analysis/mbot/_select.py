"""Choosing runs, and the parameters to lay them out by."""

import operator
import re
from collections.abc import Iterable

import pandas as pd

from mbot._errors import InputError, unknown_name

CONDITION = re.compile(r"\s*([^\s<>=!]+)\s*(<=|>=|!=|==|=|<|>)\s*(\S.*)")
ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def parameters(runs: pd.DataFrame) -> list[str]:
    return [name for name, role in runs.attrs["roles"].items() if role == "parameter"]


def check_parameter(runs: pd.DataFrame, name: str) -> None:
    if name not in parameters(runs):
        raise unknown_name("parameter", name, parameters(runs))


def swept(runs: pd.DataFrame) -> list[str]:
    """The parameters that vary, those with the most values first, and numbers before labels."""
    counts = {name: runs[name].nunique() for name in parameters(runs)}
    varying = [name for name, count in counts.items() if count > 1]
    return sorted(varying, key=lambda name: (-counts[name], runs[name].dtype == "category", name))


def show(value: object, digits: int = 12) -> str:
    """A parameter's value. At 12 digits, a spaced or sampled one can be typed back."""
    return f"{value:.{digits}g}" if isinstance(value, float) else str(value)


def where(runs: pd.DataFrame, conditions: Iterable[str]) -> pd.DataFrame:
    """The runs that meet every condition, such as `dt<0.3` or `agents=5,8`."""
    for condition in conditions:
        match = CONDITION.fullmatch(condition)
        if not match:
            raise InputError(f"'{condition}' is not a condition such as dt=0.1,0.2 or dt<0.3")
        name, relation, text = match.groups()
        check_parameter(runs, name)
        meets = _meets(runs, name, relation, text)
        if not meets.any():
            values = [show(value) for value in sorted(runs[name].unique())]
            listed = values if len(values) <= 20 else [*values[:10], "...", *values[-3:]]
            raise InputError(f"no run has {condition}; {name} is one of {', '.join(listed)}")
        runs = runs[meets]
    return runs


def _meets(runs: pd.DataFrame, name: str, relation: str, text: str) -> "pd.Series[bool]":
    column = runs[name]
    labelled = column.dtype == "category"
    if relation in ORDERINGS:
        if labelled:
            raise InputError(f"{name} is not a number, so it takes = or !=, not {relation}")
        meets: pd.Series[bool] = ORDERINGS[relation](column, _number(name, text))
        return meets
    words = [word.strip() for word in text.split(",")]
    listed = column.isin(words if labelled else [_number(name, word) for word in words])
    return ~listed if relation == "!=" else listed


def _number(name: str, text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InputError(f"{name} is a number, and '{text}' is not") from None
