"""The commands of `mbot analyze`: a module each, with `add_arguments` and `run`."""
