"""The `sparsecheck` command. Each subcommand imports its engine only when it runs."""

import os
import sys
from importlib import import_module
from importlib.util import find_spec

import click

from sparsecheck.errors import InputError
from sparsecheck.runner import SINGLE_THREADED

COMMANDS = ("audit", "check", "replay", "vectors", "certify", "design")


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="sparsecheck")
@click.pass_context
def sparsecheck(context: click.Context) -> None:
    """Verify Lasso solvers, covariance estimators and the claims about them.

    Exit codes: 0 everything held, 1 something failed, 2 could not run, 3 too little was decided.
    """
    if context.invoked_subcommand not in ("certify", "design"):
        os.environ.update(SINGLE_THREADED)


for _name in COMMANDS:
    if find_spec(f"sparsecheck.cli.{_name}"):
        sparsecheck.add_command(getattr(import_module(f"sparsecheck.cli.{_name}"), _name))


def main() -> None:
    try:
        sparsecheck(prog_name="sparsecheck")
    except InputError as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(2)
