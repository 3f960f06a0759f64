"""`polyglot-id backends`."""

from __future__ import annotations

import click

from polyglot_id._core.registry import entries


@click.command()
def command() -> None:
    """List the backends, and how to install the missing ones."""
    for name, entry in sorted(entries().items()):
        click.echo(f"{name:16}{'installed' if entry.installed else 'missing':11}{entry.summary}")
        if not entry.installed:
            click.echo(f"{'':27}{entry.install}")
