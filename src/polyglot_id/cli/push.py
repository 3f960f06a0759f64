"""`polyglot-id push`."""

from __future__ import annotations

from pathlib import Path

import click


@click.command()
@click.argument("model", type=Path)
@click.argument("repository", metavar="OWNER/NAME")
@click.option("--public", is_flag=True, help="Let anyone see it. The default is private.")
def command(model: Path, repository: str, public: bool) -> None:
    """Upload a trained model to the Hugging Face Hub.

    MODEL is a folder that `train` saved. Its reports, which quote your texts, are not uploaded.
    """
    from polyglot_id.training import push

    pushed = push(model, repository, private=not public)
    click.echo(f"Uploaded to {pushed.url} ({'private' if pushed.private else 'public'})")
    click.echo(f"Revision: {pushed.revision}")
    if public and pushed.private:
        click.echo("The repository was private already. Its settings page can make it public.")
