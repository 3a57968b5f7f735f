"""`cluster-explorer project`."""

from pathlib import Path

import click

from explorer.cli import shared
from explorer.core import InputError, counted

_PLACING = ("answers", "perception")


@click.command(short_help="Compute the result of a saved project.")
@click.argument("file", type=shared.FILE)
@click.option("--page", metavar="NAME", help="plan, answers, sorts or perception. Needed if it has several.")
@click.option(
    "--place",
    "new_file",
    type=shared.FILE,
    metavar="NEW",
    help="Write the groups of these new items instead (perception, or answers with features).",
)
@shared.feature_columns_option
@shared.encoding_option
@shared.out_option
def project(
    file: Path,
    page: str | None,
    new_file: Path | None,
    columns: dict[str, str],
    encoding: str | None,
    out: Path | None,
) -> None:
    """Open a project FILE from the app, and compute what one of its pages shows.

    Writes that page's main table as CSV, under your names, and its headline to standard error.
    """
    from explorer.files.features import read_content
    from explorer.models.base import final_result
    from explorer.projects import Project
    from explorer.projects.project import STEPS, used_pages

    shared.check_out(out, [file, new_file])
    with shared.progress_bar("Reading") as progress:
        opened = Project.open(file)
        pages = [name for name in STEPS if name in (*used_pages(opened), *opened.apart) and name != "collect"]
        if new_file is not None:
            pages = [name for name in pages if name in _PLACING]
            if page not in (*_PLACING, None) or not pages:
                raise InputError(f"--place needs a project's groups from {' or '.join(_PLACING)}.")
        if not (page in pages or (page is None and len(pages) == 1)):
            raise InputError(
                f"Choose a page with --page. This project has {', '.join(pages) or 'none with a result'}."
            )
        model = opened.model(page or pages[0])
        new = None if new_file is None else read_content(new_file, columns=columns, encoding=encoding)
        model.remember(final_result(model.job(), progress))
        table = model.table() if new is None else model.place(new, progress)
    lines = [f"{opened.name}: {getattr(model.result, 'headline', None) or model.result.verdict}"]
    if new_file is not None and new is not None:
        unfit = int(table["confidence"].isna().sum())
        lines += shared.notes_on(new_file, new.notes)
        lines.append(
            f"Placed {len(table) - unfit:,} of {counted(len(table), 'new item')}. In no group: {unfit:,}."
        )
    shared.write_result(table, out)
    shared.report(lines)
