"""The two files are as bc98c57 wrote them, from `test_linking.CORPUS`. They must never be written again."""

from pathlib import Path

import pytest


@pytest.mark.parametrize("kind", ["ancestry", "pca"])
def test_a_model_of_format_1_links_as_its_release_did(lab, kind):
    lab.path = Path(__file__).with_name(f"format-1-{kind}.model")
    links = [mention.links[0] for mention in lab.link("blorp", "raw cheddar", "murine")]
    assert [link.name for link in links] == ["water", "cheese", "mouse"]
    assert [link.score for link in links] == pytest.approx([1, 0.986, 0.991], abs=0.002)
