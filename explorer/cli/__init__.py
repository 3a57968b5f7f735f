"""The command line: it parses, calls and prints.

One module a command. Commands import the library when they run, so that `--help` is instant.
"""

import sys
from collections.abc import Sequence
from typing import NoReturn

import click

from explorer.cli.backup import backup
from explorer.cli.course import course
from explorer.cli.crowd import crowd
from explorer.cli.discover import discover
from explorer.cli.next import next_batch
from explorer.cli.perceive import perceive
from explorer.cli.plan import plan
from explorer.cli.project import project
from explorer.cli.projects import projects
from explorer.cli.reproduce import reproduce
from explorer.cli.serve import serve
from explorer.cli.shared import ENCODING_HINT, as_flags, report
from explorer.cli.studies import studies
from explorer.cli.sweep import sweep
from explorer.core import EncodingError, InputError, Undecided, encoding_notes

_BAD_INPUT, _INTERRUPTED = 2, 130


@click.group(
    commands=[
        serve,
        plan,
        crowd,
        next_batch,
        studies,
        backup,
        discover,
        perceive,
        project,
        projects,
        sweep,
        reproduce,
        course,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="cluster-explorer", message="%(prog)s %(version)s")
def commands() -> None:
    """Find the groups that people see in a set of items."""


def main(args: Sequence[str] | None = None) -> NoReturn:
    try:
        with encoding_notes() as assumed:
            sys.exit(commands.main(args, prog_name="cluster-explorer", standalone_mode=False) or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(_BAD_INPUT)
    except click.UsageError as error:
        hint = f" See '{error.ctx.command_path} --help'." if error.ctx else ""
        _refuse(error.format_message() + hint)
    except Undecided as doubt:
        ways = (f"{as_flags(keywords)} for “{label}”" for label, keywords in doubt.choices.items())
        _refuse(f"{doubt.question} Give {', or '.join(ways)}.")
    except EncodingError as error:
        _refuse(f"{error} {ENCODING_HINT}")
    except InputError as error:
        report(assumed[:1])  # it may be the cause
        _refuse(str(error))
    except MemoryError:
        _refuse("There is not enough memory for this input.")
    except (click.Abort, KeyboardInterrupt):
        sys.exit(_INTERRUPTED)


def _refuse(message: str) -> NoReturn:
    click.echo(f"Error: {message}", err=True)
    sys.exit(_BAD_INPUT)
