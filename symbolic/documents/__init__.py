"""Files in, located formulas out: Markdown, TeX and its macros, notebooks and web pages."""

from symbolic.documents.files import decode
from symbolic.documents.finding import find_documents
from symbolic.documents.loading import FORMATS, TEX_SUFFIXES, read_file, read_text
from symbolic.documents.model import Document

__all__ = ["FORMATS", "TEX_SUFFIXES", "Document", "decode", "find_documents", "read_file", "read_text"]
