"""What a workbook's cell shows, where an id could depend on it: dates, leading and trailing zeros."""

import re
from datetime import datetime

_DATE_PART = re.compile(r'(?i)"[^"]*"|\\.|\[[^]]*]|;.*|am/pm|y+|m+|d+|h+|s+')
_DATE_CODES = {
    "yyyy": "%Y", "yy": "%y", "mmmm": "%B", "mmm": "%b", "mm": "%m", "dddd": "%A", "ddd": "%a", "dd": "%d",
    "hh": "%H", "ss": "%S", "am/pm": "%p",
}  # fmt: skip
# Excel shows these two as the computer's region does, which the file does not record.
_REGIONAL = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd hh:mm:ss"}
_PADDED = re.compile(r'(?:"[^"0{}]*"|\\[^0{}]|[0-])*00')


def shown_value(value: object, number_format: str | None) -> object:
    """The cell's text, or its value if the format only rounds or decorates a number."""
    if number_format in (None, "General"):
        return value
    code = _REGIONAL.get(str(number_format), str(number_format))
    if isinstance(value, datetime):
        return _DATE_PART.sub(lambda part: _date_part(value, part), code)
    if type(value) is int and value >= 0 and _PADDED.fullmatch(code):
        digits = str(value).zfill(code.count("0"))
        spare = len(digits) - code.count("0") + 1
        return re.sub(r'["\\]', "", code).replace("0", "{}").format(digits[:spare], *digits[spare:])
    if type(value) in (int, float) and re.fullmatch(r"0\.0+", code):
        text = f"{value:.{len(code) - 2}f}"
        return text if float(text) == value else value
    return value


def _date_part(date: datetime, part: re.Match[str]) -> str:
    code = part[0].lower()
    if code[0] in '"\\[;':
        return "" if code[0] in "[;" else part[0].strip('"\\')
    directive = _DATE_CODES.get(code * 2 if len(code) == 1 else code, "%Y")
    if directive == "%m" and ":" in part.string[max(part.start() - 1, 0) : part.end() + 1]:
        directive = "%M"
    if directive == "%H" and "am/pm" in part.string.lower():
        directive = "%I"
    return date.strftime(directive).removeprefix("0" if len(code) == 1 else "")
