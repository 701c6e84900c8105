import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wintriage.errors import InputError
from wintriage.threads.postings import Postings
from wintriage.threads.weights import load_weights

documents = st.sets(st.integers(0, 9) | st.just(2**26 - 1), max_size=6)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(documents, st.booleans()), min_size=1, max_size=150), documents)
def test_postings_agree_with_counting_by_hand(additions, query):
    postings = Postings()
    for terms, removed in additions:
        slot = postings.add(np.array(sorted(terms), dtype=np.uint32), np.ones(len(terms)))
        if removed:
            postings.remove(slot)
    scores = postings.scores(np.array(list(query), dtype=np.uint32), np.ones(len(query)))
    assert scores.tolist() == [0 if removed else len(t & query) for t, removed in additions]


def test_replacing_one_document_for_ever_takes_no_more_room():
    postings, terms = Postings(), np.arange(100, dtype=np.uint32)
    slot = postings.add(terms, np.ones(100))
    for _ in range(2000):
        postings.remove(slot)
        slot = postings.add(terms, np.ones(100))
    assert postings.nbytes <= 2 * 100 * 8


def test_weights_of_a_later_format_are_refused(tmp_path):
    path = tmp_path / "threads.json"
    path.write_text(json.dumps({"format": 99}))
    with pytest.raises(InputError, match="format 99"):
        load_weights(path)
