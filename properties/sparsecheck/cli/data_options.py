"""The arguments with which `certify` and `design` are given data."""

from pathlib import Path

import click

from sparsecheck.cli.options import Command


def data_options(command: Command) -> Command:
    """Adds `data`, `response`, `drop` and `keep`."""
    options = [
        click.argument("data", type=click.Path(dir_okay=False, path_type=Path)),
        click.option(
            "--response",
            metavar="COLUMN",
            help="The response: a column, an array in the same .npz, or a file. svmlight has its own.",
        ),
        click.option(
            "--drop", metavar="COLUMN", multiple=True, help="A column that is not a predictor. Repeatable."
        ),
        click.option(
            "--keep",
            metavar="COLUMN",
            multiple=True,
            help="A predictor that looks like a row number. Repeatable.",
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command
