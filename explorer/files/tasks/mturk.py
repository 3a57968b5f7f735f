"""A Mechanical Turk input file, and the HTML layout that shows one of its rows."""

import re

import pandas as pd

from explorer.core import counted
from explorer.data.cells import listed
from explorer.files.tasks.questions import TaskBatch
from explorer.files.writing import table_bytes

_NOT_PLAIN = re.compile(r"""^[=+\-@]|[&<>"'$]|[^ -~]""")
_FOUR_BYTES = re.compile("[\U00010000-\U0010ffff]")
_LAYOUT = """\
<script src="https://assets.crowd.aws/crowd-html-elements.js"></script>
<style>
  #queries {{ max-width: 900px; margin: 0 auto 16px; font: 16px/1.4 sans-serif; }}
  #queries fieldset {{ min-width: 0; margin: 16px 0; border: 1px solid #bbb; border-radius: 6px; }}
  #queries .items {{ display: flex; gap: 16px; margin-bottom: 8px; }}
  #queries figure {{ flex: 1; min-width: 0; margin: 0; text-align: center; }}
  #queries img {{ width: 100%; height: 220px; object-fit: contain; }}
  #queries img[src=""] {{ display: none; }}
  #queries p {{ margin: 4px 0; white-space: pre-wrap; overflow-wrap: anywhere; }}
  #queries label {{ display: block; padding: 3px; cursor: pointer; }}
  #queries label:hover {{ background: #eef3f8; }}
</style>
<crowd-form>
<div id="queries" data-count="${{questions}}">
<h2>{wording}</h2>
{questions}
</div>
</crowd-form>
<script>
  // The last task of a batch may have fewer questions than this layout.
  document.querySelectorAll("#queries fieldset").forEach(function (question, at) {{
    if (at >= Number(document.getElementById("queries").dataset.count)) question.remove();
  }});
</script>
"""
_STEPS = """\
Mechanical Turk: {queries} in {tasks}.

1. Create a project of the type "Other". Under Design Layout, paste all of mturk-template.html.
2. Publish a batch with mturk-input.csv. Don't save that file from a spreadsheet, which may change ids.
3. Download the results as CSV, and give that file to Cluster Explorer as it is.

This layout was not run on the live service. Try it in the requester sandbox before you pay.
"""


def mturk_files(batch: TaskBatch) -> dict[str, bytes]:
    rows = [
        {"questions": str(len(task))}
        | {
            # The service refuses characters of four bytes anywhere, and pastes values into the page unescaped.
            name: _FOUR_BYTES.sub(_reference, value) if name.startswith("item") else _as_html(value)
            for name, value in batch.variables(list(task)).items()
        }
        for task in batch.tasks()
    ]
    blocks = "\n".join(_question(batch, number) for number in range(1, batch.per_task + 1))
    steps = _STEPS.format(queries=counted(len(batch), "query"), tasks=counted(len(rows), "task"))
    steps += "\nWARNING: Mechanical Turk closed on 30 September 2026. For a paid crowd, see docs/paid-studies.md.\n"
    images = dict.fromkeys(batch.fields["image"].ravel()) if "image" in batch.fields else {}
    if local := [image for image in images if image and not image.lower().startswith(("https://", "data:"))]:
        steps += (
            f"\nWARNING: workers will not see {counted(len(local), 'image')} without a public https:// address: "
            f"{listed(local)}. Put the addresses in your list of items, and write the tasks again.\n"
        )
    return {
        "mturk-input.csv": table_bytes(pd.DataFrame(rows).fillna("")),
        "mturk-template.html": _LAYOUT.format(wording=_as_html(batch.wording), questions=blocks).encode(),
        "README.txt": steps.encode(),
    }


def _reference(character: re.Match[str]) -> str:
    return f"&#{ord(character[0])};"


def _as_html(text: str) -> str:
    """Plain ASCII that is no markup, no template variable and no spreadsheet formula."""
    return _NOT_PLAIN.sub(_reference, text)


def _question(batch: TaskBatch, number: int) -> str:
    lines = ["<fieldset>", f"  <legend>Question {number} of ${{questions}}</legend>", '  <div class="items">']
    for letter in batch.letters:
        parts = {
            "image": f'<img src="${{image_{letter}{number}}}" alt="Image {letter.upper()}">',
            "text": f"<p>${{text_{letter}{number}}}</p>",
        }
        shown = "".join(part for field, part in parts.items() if field in batch.fields)
        lines.append(f"    <figure><figcaption><b>{letter.upper()}</b></figcaption>{shown}</figure>")
    lines.append("  </div>")
    lines += [
        f'  <label><input type="radio" name="answer{number}" value="{value}" required> {wording}</label>'
        for value, wording in batch.choices.items()
    ]
    return "\n".join([*lines, "</fieldset>"])
