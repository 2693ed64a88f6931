import numpy as np
import pytest

from reel_db.arrays import SortedKeys, hashes

# Some that share their first bits, one that is repeated, and the two ends of the range.
CROWDED = np.array([*range(40), 7, 2**64 - 2], np.uint64)
KEYS = np.sort(np.concatenate([hashes(map(str, range(3_000))), CROWDED]))


@pytest.mark.parametrize("step", [1, 500], ids=["indexed", "searched"])
def test_each_key_gets_its_first_place_or_none(step):
    wanted = np.concatenate([KEYS, KEYS + np.uint64(1)])[::step]
    first = {key: place for place, key in reversed(list(enumerate(KEYS.tolist())))}
    assert SortedKeys(KEYS).places(wanted).tolist() == [first.get(key, -1) for key in wanted.tolist()]


def test_no_keys_hold_nothing():
    assert SortedKeys(KEYS[:0]).places(KEYS[:2]).tolist() == [-1, -1]
