import numpy as np
import param
import pytest

from explorer.pages.course.steps import count_combined, lesson_steps, one_at_a_time
from explorer.pages.lessons import Lesson
from explorer.pages.lessons.catalogue import built_in


def lesson_with(**settings):
    return type("Made", (Lesson,), {"choices": {}, **settings})()


@pytest.mark.parametrize("name", built_in())
def test_a_built_in_lesson_combines_all_its_controls_and_buttons(name):
    lesson = built_in()[name]()
    steps = lesson_steps(lesson, lesson.most_states, lesson.random)
    assert count_combined(steps) <= lesson.most_states
    assert (len(steps["seed"]) > 1) == lesson.random
    assert all(len(steps[setting]) > 1 for setting in lesson.settings())
    assert all(value in steps[key] for sets in lesson.experiments.values() for key, value in sets.items())
    assert count_combined(lesson_steps(lesson, lesson.most_states // 2, False)) <= lesson.most_states // 2


@pytest.mark.parametrize("seed", range(30))
def test_any_sliders_get_allowed_steps_within_the_budget(seed):
    rng, settings = np.random.default_rng(seed), {}
    for at in range(rng.integers(1, 25)):
        low, span = int(rng.integers(-3, 4)), int(rng.choice([1, 2, 10, 1000]))
        scale = float(rng.choice([0.001, 1]))
        settings[f"x{at}"] = (
            param.Integer(low + span // 2, bounds=(low, low + span))
            if rng.random() < 0.5
            else param.Number(
                (low + span / 3) * scale,
                bounds=(low * scale, (low + span) * scale),
                inclusive_bounds=(bool(rng.integers(2)), True),
            )
        )
    lesson = lesson_with(**settings)
    steps = lesson_steps(lesson, 100, redraws=True)
    opening = {name: getattr(lesson, name) for name in steps}
    assert min(count_combined(steps), len(one_at_a_time(steps, opening))) <= 100
    for name, values in steps.items():
        assert values == sorted(set(values)) and len(values) > 1 and opening[name] in values
        for value in values:
            setattr(lesson, name, value)  # refuses a value out of bounds, or a fraction for a whole number


def test_settings_that_are_no_sliders():
    lesson = lesson_with(
        on=param.Boolean(True),
        word=param.String("a"),
        some=param.ListSelector(default=[1, 2], objects=[1, 2]),
        experiments={"Say b": {"word": "b"}},
    )
    expected = {"on": [False, True], "word": ["a", "b"], "some": [[1, 2], [1], [2]], "seed": [0]}
    assert lesson_steps(lesson, 100, redraws=False) == expected
