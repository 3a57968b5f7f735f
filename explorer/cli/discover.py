"""`cluster-explorer discover`."""

from pathlib import Path

import click

from explorer.cli import shared
from explorer.core import counted

_MOST_DESCRIBED = 20


@click.command(short_help="Find groups from the items alone.")
@click.argument("features_file", metavar="FEATURES", type=shared.FILE)
@click.option(
    "--k", type=shared.WholeNumber(1), metavar="N", help="The number of groups. Chosen if not given."
)
@click.option("--truth", "truth_file", type=shared.FILE, metavar="FILE", help="item,label: score the result.")
@click.option("--text", is_flag=True, help="Add each item's text.")
@shared.feature_columns_option
@shared.encoder_option
@shared.encoding_option
@shared.seed_option
@shared.out_option
def discover(
    features_file: Path,
    k: int | None,
    truth_file: Path | None,
    text: bool,
    columns: dict[str, str],
    encoder: str | None,
    encoding: str | None,
    seed: int,
    out: Path | None,
) -> None:
    """Group the texts, pictures or numbers in FEATURES, with no answers or examples. FEATURES is as for `perceive`.

    Writes item,cluster,confidence as CSV, and the groups with their most typical items to standard error.
    """
    from explorer import crowd
    from explorer.data.cells import listed, quoted
    from explorer.files import read_features, read_truth

    shared.check_out(out, [features_file, truth_file])
    with shared.progress_bar("Reading") as progress:
        truth = None if truth_file is None else read_truth(truth_file, encoding=encoding)
        features = read_features(
            features_file, columns=columns, encoding=encoding, encoder=encoder, progress=progress
        )
        found = crowd.discover(features, k, seed=seed, progress=progress)
    lines = [*shared.notes_on(features_file, features.notes), f"Found {found}.", *found.notes]
    for group in found.groups().head(_MOST_DESCRIBED).to_dict("records"):
        example = quoted(group["text"]) if "text" in group else listed(group["typical"])
        lines.append(f"  {group['cluster']}: {counted(group['size'], 'item')}, such as {example}")
    if found.k > _MOST_DESCRIBED:
        lines.append(f"  and {counted(found.k - _MOST_DESCRIBED, 'smaller group')}.")
    if truth is not None:
        lines.append(f"Against the truth: {found.score(truth)}.")
    table = found.to_frame()
    shared.write_result(table.assign(text=features.texts) if text and features.texts else table, out)
    shared.report(lines)
