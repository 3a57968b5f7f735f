"""The result that a page opens with, which is computed once for all visitors."""

from typing import Any

from explorer.models.base import Model

EXAMPLES: dict[str, Any] = {}
"""By `example_key`."""


def example_key(page: str, model: Model) -> str:
    """Empty once any setting or file is the visitor's own."""
    inputs, declared = model.inputs(), type(model).param
    plain = all(isinstance(value, int | float | str | list | dict | None) for value in inputs.values())
    usual = (
        name == "view" or (value == declared[name].default if name in declared else not value)
        for name, value in inputs.items()
    )
    return f"{page} {inputs}" if plain and all(usual) else ""
