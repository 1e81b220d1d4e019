"""Markdown in its many dialects, and plain text."""

from functools import partial

from symbolic.documents.markdown.masking import mask
from symbolic.documents.markdown.tidying import plain, tidy
from symbolic.documents.reader import Format

MARKDOWN = Format(partial(mask, indented_code=True), plain, tidy, markdown=True)
PLAIN_TEXT = Format(partial(mask, indented_code=False), plain, tidy, markdown=True)
