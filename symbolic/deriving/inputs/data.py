"""Columns of numbers, from a CSV file or from Python, with the place of each row for messages."""

import csv
import io
import math
import os
import re
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice, takewhile
from pathlib import Path

from symbolic.documents.files import encoding_of
from symbolic.english import listed
from symbolic.errors import InputError
from symbolic.report.plain import one_line, symbols

LARGEST_FILE = 400 * 2**20
Data = str | os.PathLike[str] | Iterable[float] | Mapping[str, Iterable[float]]
Row = tuple[int, list[str]]  # a line's number, and its cells

_ROWS_LOOKED_AT = 200  # for the layout
_MISSING = re.compile(r"(?i)|n/?a|#n/a|<na>|nan|null|none|missing|[-–—.?]+|#[A-Z/0]+[!?]")
_LIKE_A_NUMBER = re.compile(r"(?i)[-+−(<>~$€£'\s]*([\d.,][\d.,'_\s]*(e[-+]?\d+)?|inf(inity)?|∞)[%)$€£*\s]*")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_SUMMARY = re.compile(r"(?i)(grand |sub)?(totals?|sum|mean|average):?")


@dataclass(frozen=True, slots=True)
class Sample:
    columns: Mapping[str, Sequence[float]]  # by letter
    lines: Sequence[int]
    source: str  # with a line's number after it, this names the line
    taken: str = ""  # which header and columns were read, in words

    def __len__(self) -> int:
        return len(self.lines)

    def place(self, position: int) -> str:
        return f"{self.source}{self.lines[position]}"


def sample_of(data: Data, wanted: Mapping[str, str | None], header: bool | None = None) -> Sample:
    """`wanted` has the letters, each with the name of its column if the user gave one."""
    if isinstance(data, str | os.PathLike):
        try:
            return _Sheet(Path(data), header, [name for name in wanted.values() if name]).sample(wanted)
        except csv.Error as error:
            raise InputError(f"{data} is not a CSV file: {error}") from None
    if not hasattr(data, "keys"):
        data = {next(iter(wanted.values())) or next(iter(wanted)): data}
    elif not hasattr(data, "columns") and not isinstance(data, Mapping):  # a pandas Series has keys too
        return sample_of(list(data), wanted)
    named = {str(name): data[name] for name in data.keys()}  # type: ignore[index]  # noqa: SIM118
    names = list(named)
    places = _places(wanted, names, range(len(names)), "the data")
    columns = {
        letter: array("d", (_given(entry, f"observation {k}") for k, entry in enumerate(named[names[place]], 1)))
        for letter, place in places.items()
    }
    if len(sizes := set(map(len, columns.values()))) > 1 or sizes == {0}:
        raise InputError("there are no numbers in the data" if sizes == {0} else "the columns differ in length")
    return Sample(columns, range(1, sizes.pop() + 1), "observation ")


def _given(entry: object, place: str) -> float:
    try:
        value = float(entry)  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError):
        value = math.nan
    if not math.isfinite(value):
        raise _not_a_number(str(entry), place)
    return value


def _not_a_number(cell: str, place: str, hint: str = "") -> InputError:
    if _MISSING.fullmatch(cell):
        return InputError(f"{place}: a value is missing{f' (`{cell}`)' * bool(cell)}; fill it in, or delete the row")
    return InputError(f"{place}: {_quoted(cell)} is not a number{hint}")


def _quoted(cell: str) -> str:
    return f"`{one_line(cell)[:40]}`"


def _is_name(cell: str) -> bool:
    return not (_LIKE_A_NUMBER.fullmatch(cell) or _MISSING.fullmatch(cell))


def _places(wanted: Mapping[str, str | None], names: list[str], numeric: Sequence[int], whole: str) -> dict[str, int]:
    """The column of each letter: the one that the user named, the one named after it, or the only one with numbers."""
    places = {}
    for letter, chosen in wanted.items():
        name = chosen or re.sub(r"[\\{}]", "", letter)
        found = [k for k, each in enumerate(names) if each == name]
        found = found or [k for k, each in enumerate(names) if _spelling(each) == _spelling(name)]
        if not found and chosen is None and len(wanted) == 1:
            found = list(numeric) if len(numeric) == 1 else [0] if len(names) == 1 else []
        if len(found) > 1:
            raise InputError(f"{whole} has {len(found)} columns named {_quoted(name)}; rename all but one")
        if not found:
            option = f"--column {letter}=NAME" if len(wanted) > 1 else "--column NAME"
            lack = f"no column {_quoted(chosen)}" if chosen else f"no column named {symbols(letter)}"
            shown = listed([_quoted(each) for each in names[:20] if each]) or "unnamed"
            raise InputError(f"{whole} has {lack}: its columns are {shown}. Choose one with {option}")
        places[letter] = found[0]
    return places


def _spelling(name: str) -> str:
    return re.sub(r"[\s_]", "", name).casefold()


def _text(path: Path) -> bytes:
    """As UTF-8, which takes a quarter of the memory of a text stream."""
    try:
        with path.open("rb") as file:
            content = b"".join(islice(iter(lambda: file.read(2**20), b""), LARGEST_FILE // 2**20 + 1))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if len(content) > LARGEST_FILE:
        raise InputError(f"{path} is larger than {LARGEST_FILE // 2**20} MB")
    text = content.decode(encoding_of(content), errors="replace")
    if "\0" in text:
        raise InputError(f"{path} is not a text file; save it as CSV")
    return text.encode()


class _Sheet:
    """A file's layout is settled from its first rows. Then its rows are read once."""

    def __init__(self, path: Path, header: bool | None, chosen: list[str]) -> None:
        self._path, self._content = path, _text(path)
        self._delimiter = max(";\t,| ", key=self._fit)
        if self._delimiter == "," and self._is_one_column():
            self._delimiter = ";"
        self._rest = self._rows(self._delimiter)
        rows = list(islice(self._rest, _ROWS_LOOKED_AT))
        if not rows:
            raise InputError(f"there are no numbers in {path}")
        rows = rows[_titles(rows) :]
        has_header = self._has_header(rows, chosen) if header is None else header
        self._header: Row | None = rows[0] if has_header else None
        self._first = rows[has_header:]
        if not self._first:
            raise InputError(f"there are no numbers in {path}")
        self._names = self._column_names()

    def _lines(self) -> Iterator[str]:
        return io.TextIOWrapper(io.BytesIO(self._content), encoding="utf-8")

    def _rows(self, delimiter: str) -> Iterator[Row]:
        blanks = " \n" if delimiter == "\t" else None
        reader = csv.reader((line.strip(blanks) for line in self._lines()), delimiter=delimiter, skipinitialspace=True)
        for cells in reader:
            is_blank = not any(cells) and len(cells) != 1  # a lone "" is how a missing value is written
            is_comment = cells and cells[0].startswith(("#", "sep=")) and not _MISSING.fullmatch(cells[0])
            if not (is_blank or is_comment):
                yield reader.line_num, [cell.strip() for cell in cells]

    def _fit(self, delimiter: str) -> tuple[bool, bool]:
        """A delimiter splits most rows, and best of all the first too. A comma is the one to fall back on."""
        widths = [len(cells) for _, cells in islice(self._rows(delimiter), _ROWS_LOOKED_AT)] or [1]
        splits = 2 * sum(width > 1 for width in widths) > len(widths) and widths[-1] > 1
        return splits, splits or delimiter == ","

    def _is_one_column(self) -> bool:
        """Under a single name, a comma is part of a number, unless what stands before it counts the rows."""
        first, *below = [cells for _, cells in islice(self._rows(","), _ROWS_LOOKED_AT)] or [[]]
        counts = [cells[0] for cells in below] == [str(k + 1) for k in range(len(below))]
        are_numbers = all(len(cells) == 1 or _LIKE_A_NUMBER.fullmatch(",".join(cells)) for cells in below)
        is_padded = any(len(cells) > 1 and not cells[-1] for cells in below)
        return len(first) == 1 and _is_name(first[0]) and are_numbers and not (counts or is_padded)

    def _has_header(self, rows: list[Row], chosen: list[str]) -> bool:
        (line, cells), below = rows[0], [cells for _, cells in rows[1:]]
        if chosen and all(name in cells for name in chosen):
            return True
        over_numbers = [cell for k, cell in enumerate(cells) if not below or not _holds_names(below, k)]
        if any(map(_is_name, over_numbers or cells)) or (len(cells) > 1 and not cells[0] and all(cells[1:])):
            return True
        if len(cells) == 1 and below and self._may_be_a_label(rows):
            raise InputError(
                f"{self._path}:{line}: {_quoted(cells[0])} may be the column's name or an observation; "
                "say which with --header or --no-header"
            )
        return False

    def _may_be_a_label(self, rows: list[Row]) -> bool:
        """pandas names a column 0, and people name one after a year. Such a name is unlike the values below it."""
        label, cells = rows[0][1][0], [cells[0] for _, cells in rows[1:]]
        if not re.fullmatch(r"0|(19|20)\d\d", label):
            return False
        values = [value for cell in cells if math.isfinite(value := _plain(cell))]
        spread = max(values) - min(values) if len(values) > 1 else math.inf
        is_apart = bool(values) and not min(values) - spread - 10 <= int(label) <= max(values) + spread + 10
        return is_apart or all("." in cell for cell in cells)

    def _column_names(self) -> list[str]:
        line, cells = self._first[0]
        if self._header is None:
            if self._delimiter == "," and len(cells) == 2 and all(re.fullmatch(r"-?\d+", cell) for cell in cells):
                raise InputError(
                    f"{self._path}:{line}: {_quoted(','.join(cells))} may be one number or two; "
                    "write decimal points, or name the columns in a first line"
                )
            return [str(k + 1) for k in range(len(cells))]
        names = self._header[1]
        # R's write.table gives the row names no heading.
        has_row_names = self._delimiter in " \t" and all(len(row) == len(names) + 1 for _, row in self._first)
        return [""] * has_row_names + names

    def sample(self, wanted: Mapping[str, str | None]) -> Sample:
        below = [cells for _, cells in self._first]
        numeric = [
            k
            for k, name in enumerate(self._names)
            if name and not name.startswith("Unnamed: ") and any(_is_numeric(row, k) for row in below)
        ]
        places = _places(wanted, self._names, numeric, str(self._path))
        columns, lines = {letter: array("d") for letter in wanted}, array("l")
        fills = [(place, columns[letter].append) for letter, place in places.items()]
        has_commas = self._delimiter != "," and any("," in row[k] for row in below for k in numeric if k < len(row))
        for line, cells in chain(self._first, self._rest):
            self._require_a_record(line, cells)
            lines.append(line)
            for place, fill in fills:
                value = math.nan if has_commas or place >= len(cells) else _plain(cells[place])
                fill(value if math.isfinite(value) else self._number(line, cells, place))
        return Sample(columns, lines, f"{self._path}:", self._taken(places))

    def _require_a_record(self, line: int, cells: list[str]) -> None:
        if any(cells[len(self._names) :]):
            hint = "; write decimal points, and no commas between thousands" * (self._delimiter == ",")
            count = len(self._names)
            raise InputError(
                f"{self._path}:{line}: there are {len(cells)} cells, where the first row has {count}{hint}"
            )
        if _SUMMARY.fullmatch(cells[0]):
            raise InputError(f"{self._path}:{line}: the row {_quoted(cells[0])} is no observation; delete it")

    def _number(self, line: int, cells: list[str], place: int) -> float:
        """A cell that is not written as programs write numbers."""
        cell = cells[place] if place < len(cells) else ""
        where = f"{self._path}:{line}" + f", column {_quoted(self._names[place])}" * (len(self._names) > 1)
        text = re.sub(r"(?<=\d)[ \xa0\u202f](?=\d{3}\b)(?=.*[.,])", "", cell).replace("−", "-")
        if re.fullmatch(r"[-+]?[1-9]\d{0,2}(,\d{3})+\.\d+", text):
            text = text.replace(",", "")
        elif re.fullmatch(r"[-+]?[1-9]\d{0,2}(\.\d{3})+,\d+", text):
            text = text.replace(".", "")
        elif _GROUPED.fullmatch(text) and not self._is_decimal_mark(text[-4], place):
            raise InputError(f"{where}: {_quoted(cell)} may have decimals or thousands; write plain decimal points")
        if not math.isfinite(value := _plain(text.replace(",", "."))):
            raise _not_a_number(cell, where, "; write it plainly, as in 1234.5" * bool(re.search(r"\d", cell)))
        return value

    def _is_decimal_mark(self, mark: str, place: int) -> bool:
        cells = (row[place] for _, row in self._first if place < len(row))
        return any(re.fullmatch(rf"[-+−]?\d*[{mark}]\d+", cell) and not _GROUPED.fullmatch(cell) for cell in cells)

    def _taken(self, places: Mapping[str, int]) -> str:
        if self._header is None:
            which = "".join(f"; {symbols(letter)} is column {k + 1}" for letter, k in places.items())
            line, cells = self._first[0]
            start = f"no header, so line {line} ({_quoted(cells[min(places.values())])}) is the first observation"
            return start + which * (len(self._names) > 1)
        columns = [f"{symbols(letter)} is the column {_quoted(self._names[k])}" for letter, k in places.items()]
        return f"line {self._header[0]} is the header; {listed(columns)}"


def _plain(cell: str) -> float:
    try:
        return math.nan if "_" in cell else float(cell)
    except ValueError:
        return math.nan


def _is_numeric(cells: list[str], place: int) -> bool:
    return place < len(cells) and bool(_LIKE_A_NUMBER.fullmatch(cells[place]))


def _holds_names(rows: list[list[str]], place: int) -> bool:
    return not any(_is_numeric(cells, place) for cells in rows)


def _titles(rows: list[Row]) -> int:
    """How many rows stand above the header: words that are narrower than it, or set apart from it."""
    words = [row for row in takewhile(lambda row: _is_words(row[1]) or not any(row[1]), rows) if any(row[1])]
    widths = [sum(map(bool, cells)) for _, cells in words]
    for k in reversed(range(1, len(words))):
        if widths[k] > max(widths[:k]) or words[k][0] > words[k - 1][0] + 1:
            return rows.index(words[k])
    return 0


def _is_words(cells: list[str]) -> bool:
    return any(cells) and all(_is_name(cell) for cell in cells if cell)
