"""What the package raises and warns of."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """A results file or an argument cannot be used. The message names the cause."""


class ResultsWarning(UserWarning):
    """The results were read, but part of them is damaged or in doubt."""


def unknown_name(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, with the nearest one that is."""
    choices = list(known)
    nearest = difflib.get_close_matches(name.lower(), choices, n=1)
    hint = f"did you mean '{nearest[0]}'?" if nearest else f"choose from {', '.join(choices)}"
    return InputError(f"no {kind} is named '{name}'; {hint}")
