"""The `war` command. Each subcommand is a few lines around a library call."""

import glob
import os
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from war_env import __version__
from war_env.support.checks import InputError
from war_env.support.extras import MissingExtraError
from war_experiments.cli import audit, compare, explore, lessons, one_game, teach, tournament, train
from war_experiments.cli.options import with_rules
from war_experiments.cli.stopping import stop_as_on_ctrl_c, terminal_closed
from war_experiments.cli.terminal import is_closed_pipe, prepare_terminal, print_to_stderr

# Typer has its own copy of Click's errors in some versions, and does not export their base.
_UsageError: Any = next(k for k in typer.BadParameter.__mro__ if k.__name__ == "ClickException")


class _BareSwitches:
    """Some versions of Typer show a switch as `--json <bool>`, though it takes no value."""

    def get_params(self, ctx: Any) -> Any:
        parameters = super().get_params(ctx)  # type: ignore[misc]
        for parameter in parameters:
            if getattr(parameter, "is_flag", False):
                parameter.metavar = ""
        return parameters


class _Command(_BareSwitches, TyperCommand):
    pass


class _Group(_BareSwitches, TyperGroup):
    pass


app = typer.Typer(cls=_Group, add_completion=False, pretty_exceptions_enable=False)
_COMMANDS: dict[str, Callable[..., None]] = {
    "no-edge": compare.no_edge,
    "prove": compare.prove,
    "duel": compare.duel,
    "tournament": tournament.tournament,
    "check": tournament.check,
    "simulate": explore.simulate,
    "solve": explore.solve,
    "study": explore.study,
    "report": explore.report,
    "train": train.train,
    "play": one_game.play,
    "watch": one_game.watch,
}
for _name, _command in _COMMANDS.items():
    app.command(_name, cls=_Command)(with_rules(_command))
app.command("class", cls=_Command)(teach.run_class)
app.command("lessons", cls=_Command)(lessons.lessons)
app.command("audit", cls=_Command)(audit.audit)  # Its trials have rules of their own.


@app.callback(invoke_without_command=True)
def _war(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """The card game War, where the one choice has no edge. Start with: war no-edge"""
    if version:
        print(f"war-env {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


def main() -> None:
    """Run a command. Bad input gives one line and status 2; a bug in war-env gives a traceback."""
    prepare_terminal()
    stop_as_on_ctrl_c()
    command = typer.main.get_command(app)
    try:
        try:
            with command.make_context("war", _arguments()) as context:
                command.invoke(context)
        finally:
            sys.stdout.flush()
    except typer.Exit as done:
        sys.exit(done.exit_code)
    except KeyboardInterrupt as stop:
        print_to_stderr(f"stopped; {stop}" if stop.args else "stopped")
        sys.stderr.flush()
        os._exit(130)  # Do not wait for threads: one may be stuck in a user's agent.
    except _UsageError as error:
        print_to_stderr(f"error: {' '.join(error.format_message().split())}")
        sys.exit(2)
    except (InputError, OSError, MissingExtraError) as error:
        if terminal_closed.is_set():  # The files are written, and the result has nowhere to go.
            os._exit(130)
        if is_closed_pipe(error):  # The reader has seen enough, as with `| head`.
            os._exit(141)
        if isinstance(error, OSError) and error.filename:
            print_to_stderr(f"error: {error.filename}: {error.strerror}")
        else:
            print_to_stderr(f"error: {error}")
        sys.exit(2)


def _arguments() -> list[str]:
    """Windows leaves `class/*.py` for the program to expand."""
    if os.name != "nt":
        return sys.argv[1:]
    return [path for word in sys.argv[1:] for path in sorted(glob.glob(word)) or [word]]
