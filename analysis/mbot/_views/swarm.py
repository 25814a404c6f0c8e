"""Paths, goals, obstacles and radio links, and a time line of the agents' states."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PatchCollection
from matplotlib.patches import Circle, Patch

from mbot._runs import Array
from mbot._trace_file import Thinned
from mbot._views import _parts as parts
from mbot._views._parts import Drawing, Panel

FIELDS = ("x", "y", "state")
# idle, moving, communicating, waiting_for_reply, task_completed
STATE_COLOURS = ("#DDDDDD", "#56B4E9", "#D55E00", "#F0E442", "#00694D")
LINK, OBSTACLE = "#CC79A7", "#B5B5B5"


def panels(_: Thinned) -> dict[str, Panel]:
    return {"paths": Panel(_draw_scene, 0.75), "states": Panel(_draw_states, 0.25)}


def _draw_states(trace: Thinned, ax: Axes) -> Drawing:
    return parts.draw_codes(trace, ax, "state", STATE_COLOURS)


def _draw_scene(trace: Thinned, ax: Axes) -> Drawing:
    at, states = parts.positions(trace), trace.state["state"]
    drawing = parts.draw_paths(ax, at)
    drawing.legend += _draw_scenery(trace, ax)
    if trace.parameters["knowledge"] == "radio":
        _draw_links(trace, ax, at, drawing)
    drawing.movers.append(
        parts.draw_agents(ax, at, lambda frame: [STATE_COLOURS[code] for code in states[frame]])
    )
    drawing.legend += parts.code_keys(trace.labels["state"], STATE_COLOURS)
    parts.frame_plane(trace, ax, at)
    return drawing


def _draw_scenery(trace: Thinned, ax: Axes) -> list[Artist]:
    fixed, agents = trace.constants, trace.agents["x"]
    goals = fixed["goal_x"][:: agents.step], fixed["goal_y"][:: agents.step]
    area, width = 2.5 * parts.dot_area(len(agents)), 0.7 if len(agents) < 100 else 0.2
    ax.scatter(*goals, s=area, marker="+", color="black", linewidths=width, zorder=3)
    legend: list[Artist] = [parts.key("goal", marker="+", color="black")]
    if "obstacle_x" in fixed:
        discs = zip(fixed["obstacle_x"], fixed["obstacle_y"], fixed["obstacle_radius"], strict=True)
        circles = [Circle((x, y), radius) for x, y, radius in discs]
        ax.add_collection(PatchCollection(circles, facecolor=OBSTACLE, linewidth=0, zorder=0))
        legend.append(Patch(color=OBSTACLE, label="obstacle"))
    return legend


def _draw_links(trace: Thinned, ax: Axes, at: Array, drawing: Drawing) -> None:
    """Joins those of whom one heard the other in the last cooldown, a round of requests."""
    every = trace.agents["x"].step
    heard = trace.events[trace.events["type"] == "heard"]
    heard = heard[(heard["agent"] % every == 0) & (heard["subject"] % every == 0)]
    pairs = np.sort(heard[["agent", "subject"]].to_numpy() // every, axis=1)
    arrivals, dt = heard["end"].to_numpy(), float(trace.parameters["dt"])
    window = max(float(trace.parameters["comm_cooldown"]), dt)
    width = 0.8 if at.shape[1] < 20 else 0.3
    lines = LineCollection([], colors=LINK, linewidths=width, zorder=2)
    ax.add_collection(lines, autolim=False)

    def move(frame: int) -> Artist:
        now = trace.time[frame] + 1e-6 * dt
        first, end = np.searchsorted(arrivals, [now - window, now])
        lines.set_segments(list(at[frame][np.unique(pairs[first:end], axis=0)]))
        return lines

    drawing.movers.append(move)
    drawing.legend.append(parts.key(f"heard in the last {window:g} s", color=LINK, linestyle="-"))
