"""The entry of the `memd` program. `memd serve` skips the other commands, which a daemon would hold for good."""

import sys


def main() -> None:
    if sys.argv[1:] == ["serve"]:
        from memd.daemon.start import serve_or_exit

        serve_or_exit()
    else:
        from memd.cli import main as commands

        commands.main()


if __name__ == "__main__":
    main()
