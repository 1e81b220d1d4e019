"""Limits on input, set well above real use. `docs/files.md` states them."""

MAX_FILE_BYTES = 50_000_000  # notebooks and saved pages carry their pictures with them
MAX_TEXT_CHARACTERS = 10_000_000  # a document with all that it includes; of a notebook, the Markdown cells
MAX_INPUT_DEPTH = 20
MAX_INPUT_FILES = 1_000
MAX_MACRO_DEPTH = 100
MAX_CALL_CHARACTERS = 200_000  # written by one macro call, with the calls inside it
MAX_MACRO_CHARACTERS = 3_000_000  # written by all the macro calls of a document
COST_OF_A_CALL = 10  # counted as written, so that calls that write nothing are limited too
MAX_BLOCK_DEPTH = 20  # Markdown's directives inside one another; what lies deeper is read as text
MAX_FILES_SEARCHED = 200  # in one folder, for settings or for a main file
MAX_MAIN_FILES = 5  # read to see whether they include a part
