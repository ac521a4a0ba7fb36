"""A row's fields are attributes in Python, as they are in kernels."""

import pickle

import numpy as np
import pytest

from paizhuo.envs.kernels.row import copy_rows, row_dtype, take_rows

FIELDS = [("cards", "i8", (2,)), ("pot", [("chips", "i8")])]
ROW = row_dtype(seats=2, actions=3, options=["ante"], fields=FIELDS)


def test_fields_are_read_and_written_as_attributes_at_any_depth_and_in_any_copy():
    rows = np.zeros(1, ROW)
    s = rows[0]
    s.seat, s.rules.ante, s.cards[1], s.pot.chips = 1, 2, 3, 4
    copies = copy_rows(rows), take_rows(rows, np.array([0])), pickle.loads(pickle.dumps(rows))
    for (s,) in (rows, *copies):
        assert (s.seat, s.rules.ante, s.cards.tolist(), s.pot.chips) == (1, 2, [0, 3], 4)


def test_a_field_that_is_not_there_is_named():
    s = np.zeros(1, ROW)[0]
    with pytest.raises(AttributeError, match="no field 'card'"):
        _ = s.card
    with pytest.raises(ValueError, match="card"):
        s.card = 1
