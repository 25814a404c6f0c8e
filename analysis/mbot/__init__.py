"""Load and analyse the results of mbot sweeps, and step its models."""

from importlib import import_module
from typing import TYPE_CHECKING

from mbot._errors import InputError, ResultsWarning
from mbot._load import load, load_errors, load_series

if TYPE_CHECKING:
    from mbot._compare import compare, plot_compare
    from mbot._export import export
    from mbot._report import report
    from mbot._searches import load_searches, plot_searches
    from mbot._sensitivity import plot_sensitivity, sensitivity, sensitivity_design
    from mbot._simulation import Simulation
    from mbot._stability import plot_stability, stability
    from mbot._summary import summary
    from mbot._timeline import timeline
    from mbot._trace import animate, load_trace, plot_trace

__all__ = [
    "InputError",
    "ResultsWarning",
    "Simulation",
    "animate",
    "compare",
    "export",
    "load",
    "load_errors",
    "load_searches",
    "load_series",
    "load_trace",
    "plot_compare",
    "plot_searches",
    "plot_sensitivity",
    "plot_stability",
    "plot_trace",
    "report",
    "sensitivity",
    "sensitivity_design",
    "stability",
    "summary",
    "timeline",
]


def __getattr__(name: str) -> object:
    """Imports on first use, as matplotlib, scipy and SALib each take a second."""
    if name not in __all__:
        raise AttributeError(f"module 'mbot' has no attribute '{name}'")
    topic = name.lower().removeprefix("plot_").removeprefix("load_").removesuffix("_design")
    return getattr(import_module(f"mbot._{'trace' if topic == 'animate' else topic}"), name)


def __dir__() -> list[str]:
    return __all__
