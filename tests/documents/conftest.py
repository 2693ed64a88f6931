import pytest

from reel_db.documents import read_documents


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def read(save):
    """Save a file and read its documents."""
    return lambda name, content, **options: list(read_documents([save(name, content)], **options))
