"""The `polyglot-id` command. Each subcommand is the `command` of the module of its name."""

from __future__ import annotations

import warnings
from importlib import import_module

import click

from polyglot_id import __version__
from polyglot_id.errors import PolyglotError

_COMMANDS = ("detect", "label", "train", "evaluate", "simulate", "push", "backends", "languages")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = import_module(f"{__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            with warnings.catch_warnings():
                warnings.showwarning = _show_warning
                return super().invoke(ctx)
        except BrokenPipeError:
            raise  # Click exits quietly on these
        except (PolyglotError, OSError) as error:
            raise click.ClickException(str(error)) from error


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    click.echo(f"Warning: {message}", err=True)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="polyglot-id")
def main() -> None:
    """Tell which language a text is in."""
