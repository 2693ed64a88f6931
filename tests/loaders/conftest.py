import pytest


@pytest.fixture
def save(tmp_path):
    """Write text or bytes to a file. The default name gives no hint of the format."""

    def write(content, name="sample.txt"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
