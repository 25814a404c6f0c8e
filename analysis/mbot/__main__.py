"""`python -m mbot COMMAND FILE.h5 ...`, which is what `mbot analyze` runs."""

import argparse
import sys
import warnings
from pathlib import Path

from mbot._commands import stability
from mbot._errors import InputError

_COMMANDS = {"stability": stability}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="mbot analyze", description="Analyse a sweep's results.")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, module in _COMMANDS.items():
        # Abbreviated options would stop working as soon as a later one shared their prefix.
        command = commands.add_parser(
            name, help=module.__doc__, description=module.__doc__, allow_abbrev=False
        )
        command.add_argument("file", type=Path, metavar="FILE.h5", help="the results of a sweep")
        module.add_arguments(command)
    return parser


def _main() -> int:
    args = _parser().parse_args()
    try:
        with warnings.catch_warnings(record=True) as caught:
            _COMMANDS[args.command].run(args)
    except (InputError, OSError) as error:
        print(f"mbot analyze: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    finally:
        for message in dict.fromkeys(str(warning.message) for warning in caught):
            print(f"mbot analyze: warning: {message}", file=sys.stderr)
    return 0


if __name__ == "__main__":
    sys.exit(_main())
