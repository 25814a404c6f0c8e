"""How traces are drawn. A model's view is the module of its name, which has two members:

- `FIELDS`, the fields of the state without which the generic view is used instead;
- `panels(trace)`, which returns each `Panel` by name, the main one first.
"""

from importlib import import_module
from pkgutil import iter_modules

from mbot._trace_file import Thinned
from mbot._views import _generic
from mbot._views._parts import Panel


def panels_of(trace: Thinned) -> dict[str, Panel]:
    models = {module.name for module in iter_modules(__path__) if not module.name.startswith("_")}
    if trace.model in models:
        view = import_module(f"{__name__}.{trace.model}")
        if set(view.FIELDS) <= set(trace.state):
            panels: dict[str, Panel] = view.panels(trace)
            return panels
    return _generic.panels(trace)
