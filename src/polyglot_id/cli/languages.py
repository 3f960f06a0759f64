"""`polyglot-id languages`."""

from __future__ import annotations

import click

from polyglot_id.cli.options import detector_options
from polyglot_id.detector import Detector
from polyglot_id.languages import language_name


@click.command()
@detector_options
def command(detector: Detector) -> None:
    """List a backend's language codes and their names."""
    click.echo("\n".join(f"{code}\t{language_name(code)}" for code in detector.languages))
