"""Load and analyse the results of mbot sweeps."""

from mbot._errors import InputError, ResultsWarning
from mbot._load import load, load_errors, load_series

__all__ = ["InputError", "ResultsWarning", "load", "load_errors", "load_series"]
