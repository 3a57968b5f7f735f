"""One cell as text, and the apostrophe that stops a spreadsheet from running it."""

import json
import re
import unicodedata

import numpy as np
import pandas as pd

MISSING_WORDS = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "\\n", "-", "–", "—", "?"})
"""How programs and people write "no value", in lower case. Never applied to an id."""

SPREADSHEET_ERRORS = frozenset(
    "#DIV/0! #N/A #NAME? #NULL! #NUM! #REF! #VALUE! #SPILL! #CALC! #FIELD! #BLOCKED! #CONNECT! #BUSY! #UNKNOWN! "  # noqa: SIM905
    "#PYTHON! #GETTING_DATA #ERROR! Err:502 Err:504 Err:508 Err:511 Err:522 "
    "#NV #WERT! #BEZUG! #ZAHL! #NOM? #VALEUR! #NOMBRE! #N/D #NOME? #VALOR! #NÚM! #VALORE! #RIF! #¡DIV/0! #¡REF! "
    "#¡VALOR! #¡NUM! #¿NOMBRE? #N/B #DEEL/0! #WAARDE! #VERW! #NAAM? #Н/Д #ДЕЛ/0! #ЗНАЧ! #ССЫЛКА! #ИМЯ? #ЧИСЛО!".split()
)
"""What a formula that failed leaves in its cell. A CSV file has it in the spreadsheet's language."""

_FORMULA = re.compile(r"'*(?:\s*[=+\-@]|[\t\r])")
_PLAIN_NUMBER = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?")
_INVISIBLE = "\u200b\u200e\u200f\u2060"


def cell_text(value: object) -> str:
    """Any cell as trimmed text: no value is "", accents are composed, and a whole number has no ".0"."""
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value.strip().strip(_INVISIBLE))
    if isinstance(value, float | np.floating):
        if value != value:
            return ""
        return str(int(value)) if float(value).is_integer() and abs(float(value)) < 2**53 else str(value)
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value).strip()


def guarded(text: str) -> str:
    """Text that already starts with an apostrophe gets another, so that `unguarded` is an exact inverse."""
    return "'" + text if _is_special(text) and not _PLAIN_NUMBER.fullmatch(text) else text


def unguarded(text: str) -> str:
    return text[1:].strip() if text.startswith("'") and _is_special(text) else text


def _is_special(text: str) -> bool:
    return _FORMULA.match(text) is not None or text.lstrip("'") in SPREADSHEET_ERRORS


def quoted(text: str) -> str:
    """A user's text, short enough for a message."""
    return repr(text if len(text) <= 40 else text[:39] + "…")


def listed(texts: list[str], most: int = 5) -> str:
    return ", ".join(map(quoted, texts[:most])) + (", …" if len(texts) > most else "")
