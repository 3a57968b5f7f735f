"""`cluster-explorer studies`."""

from pathlib import Path

import click

from explorer.cli import shared
from explorer.core import InputError


@click.command(short_help="List the live studies stored on this machine, or export one.")
@click.argument("study", required=False)
@click.option(
    "--links", is_flag=True, help="Also list each study's secret, which reopens it on the collect page."
)
@click.option("--people", is_flag=True, help="Write the table for approving the STUDY's participants.")
@click.option("--forget", metavar="PERSON", help="Delete one participant of the STUDY, with all her answers.")
@shared.out_option
def studies(study: str | None, links: bool, people: bool, forget: str | None, out: Path | None) -> None:
    """List the stored studies. With a STUDY's id, write its answers in the standard format."""
    import pandas as pd

    from explorer.analysis.approval import approval_table
    from explorer.collect.records import NotStored
    from explorer.collect.store import shared_store

    store = shared_store()
    shared.check_out(out, [store.database.path])
    if (people or forget) and not study:
        raise InputError("--people and --forget need a study's id.")
    if study and forget:
        store.forget(study, forget)
        shared.report(
            [f"Deleted {forget} and all that person's answers. Earlier exports and projects still hold them."]
        )
        return
    if study and people:
        shared.write_result(approval_table(store, study), out)
        return
    if study:
        answers = store.collected(study).answers
        shared.write_result(answers.to_frame(), out)
        shared.report(list(answers.notes))
        return
    whole, unreadable = [], {}
    for key in store.ids():
        try:
            whole.append((store.study(key), len(store.collected(key).answers)))
        except NotStored as error:
            unreadable[key] = str(error)
    rows = [
        (
            s.id,
            s.setup.title,
            f"{pd.Timestamp.fromtimestamp(s.created):%Y-%m-%d %H:%M}",
            s.n_items,
            count,
            s.secret,
        )
        for s, count in sorted(whole, key=lambda pair: pair[0].created, reverse=True)
    ]
    table = pd.DataFrame(rows, columns=["study", "title", "created", "items", "answers", "secret"])
    shared.write_result(table if links else table.drop(columns="secret"), out)
    if unreadable:
        shared.end_incomplete([f"Left out: {', '.join(unreadable)}.", *dict.fromkeys(unreadable.values())])
