"""What each lesson must say, worked out again from nothing but the words and numbers that a student sees."""

import math
import re

from markupsafe import Markup


def numbers(text):
    return [float(found.replace(",", "")) for found in re.findall(r"[-+]?\d[\d,]*(?:\.\d+)?", text)]


def clearly_below(a, b):
    return b - a > math.sqrt(a + b)


def contest(**counts):
    (first, a), (second, b) = counts.items()
    return first if clearly_below(a, b) else second if clearly_below(b, a) else "tie"


def check_failure(headline, counts, n):
    assert ("All fail" in headline) == (min(counts) >= 0.85 * n * 2 / 3)


def triangle_answer(story, headline, working):
    right, asked, long_run = numbers(headline)
    assert numbers(story)[-1] == asked and abs(numbers(working)[-1] - long_run / 100) < 0.0011
    return "few" if 2 * right < asked else "some" if 4 * right <= 3 * asked else "most"


def query_worth(story, headline, working):
    triangle, edge, ratio = numbers(headline)
    assert math.isclose(triangle / edge, ratio, rel_tol=0.005)
    edges, triangles = numbers(re.search(r"⌊.* triangles", working)[0])
    assert math.isclose(edges / ratio, triangles, rel_tol=0.002)
    return "one" if ratio < 2 else "two" if ratio < 3 else "three"


def edges_or_triangles(story, headline, working):
    triangles, n, edges = numbers(headline)[:3]
    check_failure(headline, [triangles, edges], n)
    asked, edge_seconds, seconds, bought = numbers(working)[:4]
    assert -1e-6 < asked * edge_seconds / seconds - bought < 1
    return contest(edges=edges, triangles=triangles)


def recovery(story, headline, working):
    before, after = numbers(headline.replace("none in L", "0 in L"))[:2]
    assert numbers(story)[-1] == before and ("made it worse" in headline) == (after > before)
    return "little" if after < 2 else "less" if after < before / 2 else "much"


def not_asked(story, headline, working):
    spectral, n, likelihood, with_zeros = numbers(headline)[:4]
    check_failure(headline, [spectral, likelihood, with_zeros], n)
    assert ("they do harm" in working) == clearly_below(likelihood, with_zeros)
    assert ("happen to help" in working) == clearly_below(with_zeros, likelihood)
    assert ("counts for only" in working) == (numbers(story)[0] < 100)
    return contest(spectral=spectral, likelihood=likelihood)


def seeds_and_words(story, headline, working):
    own, pooled = numbers(headline)
    assert ("no clear gain" in working) == (pooled <= 0.01)
    return "own" if own > 0.01 else "pooled" if pooled > 0.01 else "none"


def still_the_crowd(story, headline, working):
    n, answers, features, both = numbers(headline)[:4]
    check_failure(headline, [answers, features, both], n)
    gain = clearly_below(both, min(answers, features))
    assert ("better than either" in headline) == ("add up" in working) == gain
    assert ("do worse" in headline) == clearly_below(min(answers, features), both)
    if not gain:
        assert f"than the {'answers' if answers < features else 'features'} alone" in headline
        assert "start to count" not in working
    if "next to nothing" in working:
        assert answers > max(features, n / 2)
    return "items" if features <= 45 else "answers" if answers <= 45 else "both" if both <= 45 else "none"


def right_answer(lesson, story, headline, working):
    """Fails if the words contradict the numbers."""
    texts = [Markup(text).striptags() for text in (story, headline, working)]
    assert not re.search(r"\b(nan|inf|None)\b|[{}]", " ".join(texts))
    return globals()[lesson.replace("-", "_")](*texts)
