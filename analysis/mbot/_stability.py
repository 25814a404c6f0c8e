"""Outcomes counted at each point of a sweep."""

from dataclasses import dataclass

import pandas as pd

from mbot._errors import InputError
from mbot._select import check_parameter, swept

MOST_PANELS = 24


@dataclass(frozen=True)
class StabilityMap:
    """`counts` has a column for each outcome, and a row for each point, indexed by the facets
    and then the axes. These include every parameter that varies, so nothing is averaged."""

    counts: pd.DataFrame
    axes: list[str]
    facets: list[str]
    stable: list[str]
    failures: list[str]
    undecided: list[str]
    units: dict[str, str]

    def panels(self) -> list[tuple[dict[str, object], pd.DataFrame]]:
        """Each combination of the facets' values, with its rows of `counts`."""
        if not self.facets:
            return [({}, self.counts)]
        keys = [self.counts.index.get_level_values(name) for name in self.facets]
        return [
            ({name: rows.index.get_level_values(name)[0] for name in self.facets}, rows)
            for _, rows in self.counts.groupby(keys, observed=True)
        ]

    def unit_suffix(self, name: str, form: str) -> str:
        unit = self.units[name]
        return "" if unit in ("", "1") else form.format(unit)


def stability_map(runs: pd.DataFrame, x: str | None = None, y: str | None = None) -> StabilityMap:
    """Counts outcomes over `x` and `y`, by default the parameters with the most values."""
    varying = swept(runs)
    axes = _choose_axes(runs, varying, x, y)
    facets = [name for name in varying if name not in axes]
    panels = len(runs[facets].drop_duplicates()) if facets else 1
    if panels > MOST_PANELS:
        raise InputError(
            f"a panel for each value of {' and '.join(facets)} makes {panels}, and {MOST_PANELS} "
            "fit; choose values with --where, or other axes with --x and --y"
        )
    stable, undecided = runs.attrs["stable"], runs.attrs["undecided"]
    failures = sorted(set(runs["outcome"].cat.categories) - {*stable, *undecided, "error"})
    sizes = runs.groupby([*facets, *axes, "outcome"], observed=True).size()
    counts = sizes.unstack("outcome", fill_value=0).sort_index()
    counts.columns = counts.columns.astype(str)
    counts = counts.reindex(columns=[*stable, *undecided, *failures, "error"], fill_value=0)
    return StabilityMap(counts, axes, facets, stable, failures, undecided, runs.attrs["units"])


def _choose_axes(runs: pd.DataFrame, varying: list[str], x: str | None, y: str | None) -> list[str]:
    named = [name for name in (x, y) if name is not None]
    for name in named:
        check_parameter(runs, name)
    if x is not None and x == y:
        raise InputError(f"--x and --y both name {x}")
    if x is not None:
        return named
    if y is not None:
        return [*[name for name in varying if name != y][:1], y]
    if not varying:
        raise InputError("no parameter varies among these runs; sweep one, or name one with --x")
    return varying[:2]
