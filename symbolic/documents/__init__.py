"""Files in, located formulas out: Markdown, TeX and its macros, notebooks and web pages."""

from importlib import import_module
from typing import TYPE_CHECKING

from symbolic.documents.files import decode
from symbolic.documents.finding import find_documents
from symbolic.documents.model import Document

__all__ = ["FORMATS", "TEX_SUFFIXES", "Document", "decode", "find_documents", "read_file", "read_text"]

if TYPE_CHECKING:
    from symbolic.documents.loading import FORMATS, TEX_SUFFIXES, read_file, read_text
else:

    def __getattr__(name):
        """The readers' patterns are slow to compile, and of a run's processes only one needs them."""
        if name not in __all__:
            raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
        return getattr(import_module(f"{__name__}.loading"), name)
