import itertools
import time

import pytest

from inference.parallel import map_ahead


def test_results_keep_their_order_though_the_first_is_the_slowest():
    assert list(map_ahead(lambda n: time.sleep(0.05 * (n == 0)) or n * n, range(9), 3)) == [n * n for n in range(9)]


def test_only_a_few_items_are_taken_ahead():
    items = itertools.count()
    assert next(map_ahead(str, items, 3)) == "0" and next(items) == 4


def test_a_failure_comes_in_its_turn():
    results = map_ahead(lambda n: 6 // n, [3, 0, 2], 2)
    assert next(results) == 2
    with pytest.raises(ZeroDivisionError):
        next(results)
