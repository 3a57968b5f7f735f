"""`cluster-explorer project`."""

from pathlib import Path

import click

from explorer.cli import shared
from explorer.core import InputError


@click.command(short_help="Compute the result of a saved project.")
@click.argument("file", type=shared.FILE)
@click.option("--page", metavar="NAME", help="plan, answers, sorts or perception. Needed if it has several.")
@shared.out_option
def project(file: Path, page: str | None, out: Path | None) -> None:
    """Open a project FILE from the app, and compute what one of its pages shows.

    Writes that page's main table as CSV, under your names, and its headline to standard error.
    """
    from explorer.models.base import final_result
    from explorer.projects import Project
    from explorer.projects.project import STEPS, used_pages

    shared.check_out(out, [file])
    with shared.progress_bar("Reading") as progress:
        opened = Project.open(file)
        pages = [name for name in STEPS if name in (*used_pages(opened), *opened.apart) and name != "collect"]
        if not (page in pages or (page is None and len(pages) == 1)):
            raise InputError(
                f"Choose a page with --page. This project has {', '.join(pages) or 'none with a result'}."
            )
        model = opened.model(page or pages[0])
        model.remember(final_result(model.job(), progress))
    shared.write_result(model.table(), out)
    shared.report([f"{opened.name}: {getattr(model.result, 'headline', None) or model.result.verdict}"])
