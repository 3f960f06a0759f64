"""The `polyglot-id` command. Each subcommand is the `command` of the module of its name."""

from __future__ import annotations

import io
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import Any

import click

from polyglot_id import __version__
from polyglot_id.errors import PolyglotError

_COMMANDS = ("detect", "label", "train", "evaluate", "simulate", "push", "backends", "languages")


class _Commands(click.Group):
    def main(self, args: Sequence[str] | None = None, *more: Any, **options: Any) -> Any:
        for stream in (sys.stdout, sys.stderr):
            # Windows gives a pipe its legacy code page, which can't spell "Māori".
            if isinstance(stream, io.TextIOWrapper):
                encoding = stream.encoding if stream.isatty() else "utf-8"
                stream.reconfigure(encoding=encoding, errors="backslashreplace")
        if args is None and os.name == "nt":
            # Click would expand * and %NAME% in a text, and flatten the folders of a pattern.
            args = list(map(_with_home, sys.argv[1:]))
        return super().main(args, *more, **options)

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


def _with_home(argument: str) -> str:
    """No shell of Windows expands ~ for a program."""
    is_below_home = argument.startswith(("~/", "~\\"))
    return os.path.expanduser(argument) if is_below_home else argument  # noqa: PTH111


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    click.echo(f"Warning: {message}", err=True)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="polyglot-id")
def main() -> None:
    """Tell which language a text is in."""
