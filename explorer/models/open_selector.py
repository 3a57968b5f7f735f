"""Menus that also take a value of the user's own, such as a function or a matrix, and then list it."""

from typing import Any

import param

from explorer.data.own_methods import method_names


class OpenSelector(param.Selector):
    __slots__ = ()

    def __set__(self, model: Any, value: Any) -> None:
        if model is not None:
            value = self.checked(value)
            menu = model.param[self.name]
            choices = menu.get_range() | self.own_choices(value, type(model).param[self.name].get_range())
            if choices != menu.get_range():
                menu.objects = choices
        super().__set__(model, value)

    def checked(self, value: Any) -> Any:
        """The value in the form that is kept."""
        return value

    def own_choices(self, value: Any, usual: dict[str, Any]) -> dict[str, Any]:
        """What the value adds to the `usual` menu, by label. It takes the place of an earlier one with that label."""
        raise NotImplementedError


class MethodSelector(OpenSelector):
    __slots__ = ()

    def own_choices(self, value: Any, usual: dict[str, Any]) -> dict[str, Any]:
        functions = functions_in(value)
        return dict(zip(method_names(functions, usual), functions, strict=True))


class MethodListSelector(MethodSelector, param.ListSelector):
    __slots__ = ()


class NumbersSelector(OpenSelector):
    """Besides the named choices, a row or table of numbers."""

    __slots__ = ()

    def own_choices(self, value: Any, usual: dict[str, Any]) -> dict[str, Any]:
        return {"Your own": value} if isinstance(value, tuple) else {}

    def from_rows(self, rows: list[list[float]]) -> Any:
        """The value that a link spells as these rows."""
        return self.checked(rows)


def functions_in(value: Any) -> list[Any]:
    return list(filter(callable, value if isinstance(value, list) else [value]))


def python_name(function: Any) -> str:
    """What code calls a function; a lambda or a partial has no name to go by."""
    name = getattr(function, "__name__", "")
    return name if name.isidentifier() else "your_method"
