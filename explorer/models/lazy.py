"""A Parameter that is computed when it is read, and the `.param` namespace that avoids reading it."""

from collections.abc import Iterator
from typing import Any

import param
from param.parameterized import Parameters


class LazyResult(param.Parameter):
    """A model's `result`. The value that Param stores is only the one that listeners have last seen."""

    __slots__ = ()

    def __get__(self, model: Any, model_type: Any = None) -> Any:
        return self.default if model is None else model._current_result()

    def __set__(self, model: Any, value: Any) -> None:
        if model is not None and not model._is_result(value):
            raise AttributeError("The result is computed from the inputs, so it cannot be set.")
        super().__set__(model, value)


class _WithoutResult(Parameters):
    """Lists every parameter but `result`, which is still there for those who ask for it by name.

    `pn.Param` reads and watches each parameter that is listed, even a hidden one, and so would compute the
    result at every move of a slider. `repr` and the serialisers read them all too.
    """

    def __iter__(self) -> Iterator[str]:
        return (name for name in super().__iter__() if name != "result")

    def values(self, onlychanged: bool = False) -> dict[str, Any]:
        return {name: value for name, value in super().values(onlychanged).items() if name != "result"}

    def get_value_generator(self, name: str, *args: Any, **kwargs: Any) -> Any:
        return None if name == "result" else super().get_value_generator(name, *args, **kwargs)

    def trigger(self, *names: str) -> None:
        super().trigger(*(name for name in names if name != "result"))
        if "result" in names:
            model: Any = self.self
            model.result = model.result


class _Namespace:
    def __get__(self, model: Any, model_type: Any) -> Any:
        if model is None:
            return vars(param.Parameterized)["param"].__get__(None, model_type)
        return _WithoutResult(model_type, model)


class LazyParameterized(param.Parameterized):
    """The base of a class that has a LazyResult."""

    param: Any = _Namespace()
