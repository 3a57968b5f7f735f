"""A model's state as Python that gives the same result."""

from explorer.models.base import Model
from explorer.models.open_selector import functions_in, python_name


def python_snippet(model: Model) -> str:
    name = type(model).__name__
    changed = model.changed_settings()
    settings = ", ".join(f"{key}={_code(value)}" for key, value in changed.items())
    functions = [python_name(function) for value in changed.values() for function in functions_in(value)]
    files = model.file_lines()
    return "\n".join(
        [
            *(["from explorer import files"] if files else []),
            f"from explorer.models import {name}",
            "",
            *(f"# {function} is your own function: define it first." for function in functions),
            f"model = {name}({settings})",
            *files,
            "result = model.result",
            "result",
            "",
        ]
    )


def _code(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_code, value))}]"
    return python_name(value) if callable(value) else repr(value)
