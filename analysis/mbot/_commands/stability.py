"""Draw the share of stable runs, and the kinds of failure, over one or two parameters."""

import argparse
from pathlib import Path

from mbot._errors import InputError
from mbot._figures import check_destination, save_figure
from mbot._load import load
from mbot._select import parameters, show, where
from mbot._stability import StabilityMap, stability_map
from mbot._stability_figure import draw_map


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="OUT",
        help="the figure: .png, .pdf or .svg (default: FILE-stability.png)",
    )
    parser.add_argument("--x", metavar="NAME", help="the parameter across; alone, the only axis")
    parser.add_argument("--y", metavar="NAME", help="the parameter up the side")
    parser.add_argument(
        "--where",
        action="append",
        default=[],
        metavar="CONDITION",
        help="keep only some runs, as in agents=5,8 or 'dt<0.3'; may be repeated",
    )


def run(args: argparse.Namespace) -> None:
    output = args.output or args.file.parent / f"{args.file.stem}-stability.png"
    if args.output:
        check_destination(output)
    runs = load(args.file, ["outcome", *parameters(load(args.file, []))])
    if runs.empty:
        raise InputError(f"{args.file}: no run is stored yet")
    chart = stability_map(where(runs, args.where), args.x, args.y)
    save_figure(lambda: draw_map(chart), output)
    print(f"{runs.attrs['model']}: {_summary(chart)}\nmap: {output}")


def _summary(chart: StabilityMap) -> str:
    totals = chart.counts.sum()
    lines = [f"{totals.sum()} runs at {len(chart.counts)} points, over {' and '.join(chart.axes)}"]
    notes = dict.fromkeys(chart.stable, "stable") | dict.fromkeys(chart.undecided, "undecided")
    width = max(map(len, totals.index))
    for outcome, count in totals[totals > 0].items():
        note = notes.get(str(outcome), "")
        lines.append(f"  {outcome:{width}} {count:8} {count / totals.sum():7.1%}  {note}".rstrip())
    for setting, counts in chart.panels():
        stable = (counts[chart.stable].sum(axis=1) == counts.sum(axis=1)).sum()
        panel = " ".join(f"{name}={show(value)}" for name, value in setting.items())
        lines.append(
            f"{panel}: " * bool(panel) + f"every run is stable at {stable} of {len(counts)} points"
        )
    return "\n".join(lines)
