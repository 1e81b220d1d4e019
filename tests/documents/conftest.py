import pytest

from symbolic.documents import Document, read_text
from symbolic.documents.model import Formula


@pytest.fixture
def formulas():
    """The formulas of a text or a document, with runs of space made one."""

    def read(text, suffix=".md"):
        document = text if isinstance(text, Document) else read_text(text, suffix=suffix)
        return [" ".join(part.text.split()) for part in document.parts if isinstance(part, Formula)]

    return read


@pytest.fixture
def project(tmp_path):
    """Writes files, by name, into a fresh repository."""

    def write(files):
        root = tmp_path / "project"
        (root / ".git").mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return root

    return write
