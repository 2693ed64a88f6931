import numpy as np
import pytest

from reel_db.errors import InputError, ReelError
from reel_db.learning.encoder import FOLDER_SETTING, Encoder

pytestmark = pytest.mark.onnxruntime


def test_meaning_is_near_and_a_vector_does_not_depend_on_its_batch():
    texts = ["kidney failure", "a much longer text about soft cheese", "renal failure"]
    vectors = Encoder().encode(texts)
    assert vectors.dtype == np.float32
    assert vectors[0] @ vectors[2] > 0.8 > 0.3 > vectors[0] @ vectors[1]
    np.testing.assert_allclose(vectors[:1], Encoder().encode(texts[:1]), atol=1e-6)


def test_a_folder_with_no_encoder_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv(FOLDER_SETTING, str(tmp_path))
    with pytest.raises(InputError, match="holds no encoder"):
        Encoder().encode(["cheese"])


def test_without_the_hub_a_cached_encoder_works_and_another_says_what_to_do(monkeypatch):
    expected = Encoder().encode(["cheese"])

    def unreachable(*_):
        raise OSError("no route")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", unreachable)
    np.testing.assert_array_equal(Encoder().encode(["cheese"]), expected)
    with pytest.raises(ReelError, match=r"Cannot get the encoder some/other.*into a folder"):
        Encoder("some/other").encode(["cheese"])
