"""The entry point. Spawned workers import this module, so it imports nothing heavy."""

import sys
from collections.abc import Mapping, Sequence


def main(arguments: Sequence[str] | None = None) -> int:
    from catalog_gui.cli.app import run_command

    return run_command(sys.argv[1:] if arguments is None else arguments, _open_window)


def _open_window(source: str | None, overrides: Mapping[str, object]) -> int:
    from catalog_gui.gui.app import run_window

    return run_window(source, overrides)


def run() -> None:
    if getattr(sys, "frozen", False):  # In the desktop bundle, a worker is this same program.
        import multiprocessing

        multiprocessing.freeze_support()
    try:
        sys.exit(main())
    except KeyboardInterrupt:  # While the program was still being imported.
        sys.exit(130)


if __name__ == "__main__":
    run()
