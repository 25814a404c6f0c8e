"""`stability` as a command, and what its figure holds."""

import itertools
import sys

import numpy as np
import pytest
from handmade import parameter, segment, write
from matplotlib.colors import to_hex

from mbot import load
from mbot.__main__ import _main
from mbot._select import where
from mbot._stability import stability_map
from mbot._stability_figure import draw_map

DTS, RANGES, SHAPES = [0.01, 0.1, 1.0, 10.0], [2, 4, 6], ["ring", r"$\star{$"]


def outcome(dt, reach, shape, seed):
    if reach == 2:
        return "stalled"
    if dt == 1 and shape == "ring":
        return ["converged", "oscillating", "oscillating", "unsettled"][seed]
    return "converged" if dt < 1 else "diverged"


@pytest.fixture
def out(tmp_path):
    runs = list(itertools.product(DTS, RANGES, SHAPES, range(4)))
    dts, ranges, shapes, _ = zip(*runs, strict=True)
    return write(
        tmp_path / "out.h5",
        [divmod(row, 4) for row in range(len(runs))],
        [outcome(*run) for run in runs],
        dt=parameter(dts, units="s"),
        reach=parameter(ranges, units="m"),
        shape=parameter(shapes),
        gain=parameter([0.5] * len(runs)),
    )


@pytest.fixture
def analyze(monkeypatch, capsys, tmp_path):
    def run(*words, status=0):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", ["mbot", "stability", *map(str, words)])
        assert _main() == status
        return capsys.readouterr()

    return run


def outcome_at(figure, ax, x, y):
    """Reads the picture as a person would: the colour at a place, looked up in the legend."""
    (legend,) = figure.legends
    names = {
        to_hex(patch.get_facecolor()): text.get_text()
        for patch, text in zip(legend.get_patches(), legend.get_texts(), strict=True)
    }
    found = [
        names[to_hex(layer.get_facecolor()[0])]
        for layer in ax.collections
        if len(layer.get_facecolor()) and any(p.contains_point((x, y)) for p in layer.get_paths())
    ]
    assert len(found) <= 1
    return found[0] if found else None


def test_every_cell_shows_its_own_runs_in_proportion(out):
    figure = draw_map(stability_map(load(out)))
    ring, star = figure.axes
    assert (ring.get_title(), ring.get_xscale()) == ("shape = ring", "log")
    assert (ring.get_xlabel(), ring.get_ylabel()) == ("dt (s)", "reach (m)")
    assert outcome_at(figure, ring, 0.1, 2) == "stalled"
    assert outcome_at(figure, ring, 0.1, 6) == "converged (stable)"
    assert outcome_at(figure, star, 1, 4) == "diverged"
    assert [outcome_at(figure, ring, 1, y) for y in (3.1, 3.4, 3.6, 3.9, 4.1, 4.9)] == [
        *["converged (stable)"] * 2,
        *["unsettled (undecided)"] * 2,
        *["oscillating"] * 2,
    ]


def test_one_axis_shows_shares_and_facets_by_all_the_rest(out):
    figure = draw_map(stability_map(load(out), x="dt"))
    assert len(figure.axes) == len(RANGES) * len(SHAPES)
    (ax,) = [ax for ax in figure.axes if ax.get_title() == "reach = 4 m\nshape = ring"]
    assert outcome_at(figure, ax, 1, 0.24) == "converged (stable)"
    assert outcome_at(figure, ax, 1, 0.26) == "unsettled (undecided)"


def test_a_point_without_runs_stays_blank(out):
    runs = load(out)
    figure = draw_map(stability_map(runs[(runs["dt"] != 0.1) | (runs["reach"] != 4)]))
    assert outcome_at(figure, figure.axes[0], 0.1, 4) is None


def test_scattered_samples_are_marks_at_their_places(tmp_path):
    xs, ys = np.random.default_rng(1).random((2, 40))
    outcomes = ["converged" if x < 0.5 else "error" for x in xs]
    ids = [(row, 1) for row in range(40)]
    runs = load(write(tmp_path / "out.h5", ids, outcomes, a=parameter(xs), b=parameter(ys)))
    figure = draw_map(stability_map(runs))
    for x, y, name in zip(xs, ys, outcomes, strict=True):
        assert outcome_at(figure, figure.axes[0], x, y).startswith(name)


def test_an_infinite_value_gets_a_cell(tmp_path):
    ids, outcomes = [(row, 1) for row in range(3)], ["diverged", "converged", "converged"]
    runs = load(write(tmp_path / "out.h5", ids, outcomes, speed=parameter([np.inf, 1, 2])))
    figure = draw_map(stability_map(runs))
    (ax,) = figure.axes
    assert [label.get_text() for label in ax.get_xticklabels()] == ["1", "2", "inf"]
    assert outcome_at(figure, ax, ax.get_xticks()[2], 0.5) == "diverged"


@pytest.mark.parametrize(
    ("conditions", "dts"),
    [
        (["dt=1e-1"], [0.1]),
        ([" dt == 0.01, 10 "], [0.01, 10]),
        (["dt!=1"], [0.01, 0.1, 10]),
        (["dt>0.01", "dt<=1"], [0.1, 1]),
        (["dt>=10", "shape=ring"], [10]),
        (["dt<0.1"], [0.01]),
    ],
)
def test_conditions(out, conditions, dts):
    assert sorted(set(where(load(out), conditions)["dt"])) == dts


def test_the_summary_counts_what_was_selected(out, analyze):
    printed = analyze(out, "--where", "shape=ring", "--where", "reach>2").out
    assert "32 runs at 8 points, over dt and reach" in printed
    assert ["converged", "18", "56.2%", "stable"] in [line.split() for line in printed.splitlines()]
    assert "every run is stable at 4 of 8 points" in printed
    assert out.with_name("out-stability.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(("name", "start"), [("map.PDF", b"%PDF"), ("map.svg", b"<?xml")])
def test_other_formats_and_labels_that_look_like_mathematics(out, analyze, name, start):
    assert analyze(out, "-o", name).err == ""
    assert out.with_name(name).read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--x raech", "did you mean 'reach'"),
        ("--x dt --y dt", "both name dt"),
        ("--where dt", "not a condition"),
        ("--where dt=fast", "'fast' is not"),
        ("--where dt=0.2", "dt is one of 0.01, 0.1, 1, 10"),
        ("--where shape<3", "takes = or !="),
        ("--where outcome=converged", "no parameter is named 'outcome'"),
        ("--where dt=1 --where reach=2 --where shape=ring", "no parameter varies"),
        ("-o out.h5", "must end in"),
        ("-o nowhere/map.png", "no folder nowhere"),
    ],
)
def test_bad_usage_writes_nothing(out, analyze, words, message):
    assert message in analyze(out, *words.split(), status=2).err
    assert list(out.parent.iterdir()) == [out]


def test_too_many_panels_are_refused_rather_than_averaged(tmp_path, analyze):
    values = parameter(np.arange(30.0))
    write(tmp_path / "out.h5", [(row, 1) for row in range(30)], a=values, b=values, c=values)
    assert "each value of c makes 30" in analyze("out.h5", status=2).err


def test_no_results_yet(tmp_path, analyze):
    assert "no such file" in analyze("out.h5", status=2).err
    segment(tmp_path / "out.h5", [])
    assert "no run is stored yet" in analyze("out.h5", status=2).err
