"""`cluster-explorer course`."""

from pathlib import Path

import click

from explorer.cli import shared


@click.command(short_help="Write the lessons as pages that need no server.")
@click.option("--out", type=shared.FILE, metavar="FOLDER", required=True, help="Write the pages here.")
@click.option(
    "--only", multiple=True, metavar="NAME", help="Write just this lesson, or `compare`. Repeatable."
)
@click.option(
    "--states",
    type=shared.WholeNumber(1),
    metavar="N",
    help="Work out fewer states, about N a page at most, for a quick look.",
)
def course(out: Path, only: tuple[str, ...], states: int | None) -> None:
    """Write an index, every lesson and a small `compare` as static pages. This takes a few minutes.

    Your own lessons are included if EXPLORER_LESSONS names their folder.
    """
    from explorer.core import counted
    from explorer.files.site import check_site, write_site
    from explorer.pages.course.site import INDEX, Course

    chosen = Course(only, states)
    check_site(out, chosen.file_names)
    with shared.progress_bar("Working out the lessons") as progress:
        pages = chosen.build(progress)
    removed = write_site(pages, out)
    megabytes = sum(map(len, pages.values())) / 1e6
    shared.report(f"Removed {out / name}, which is no longer part of the course." for name in removed)
    shared.report([f"Wrote {counted(len(pages), 'page')}, {megabytes:.1f} MB. Open {out / INDEX}."])
