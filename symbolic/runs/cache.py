"""Results kept between runs, in one SQLite file in the user's cache folder.

Whatever is wrong with that file, an entry is either exactly what this version of the code stored, or is not found.
"""

from __future__ import annotations

import os
import sqlite3
import sys
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from hashlib import blake2b
from importlib.util import find_spec
from pathlib import Path

import platformdirs

MAX_BYTES = 64 * 2**20
_FILE = "results-1.sqlite"
_LIBRARIES = ("sympy", "numpy", "scipy", "mpmath")
_WITH_CHECKSUM = 31  # zlib's name for gzip's framing
_LOCK_WAIT = 2.0  # seconds
_PAUSE = 30.0  # seconds without the file after it has failed, so that no run waits for it twice
_WRITE_EVERY = 2.0  # seconds
_FRESH = 3600  # seconds: an entry's last use is noted no more exactly, so that a cached run writes nothing
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
_TABLE = "CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, used INTEGER, value BLOB)"
_EVICT = """DELETE FROM entries WHERE rowid IN
    (SELECT rowid FROM entries ORDER BY used, rowid LIMIT 1 + (SELECT count(*) FROM entries) / 4)"""


def user_cache() -> Cache:
    folder = os.environ.get("SYMBOLIC_CACHE_DIR") or platformdirs.user_cache_dir("symbolic", appauthor=False)
    # A relative path would lie in the project at hand, whose author could have planted a verdict there.
    return Cache(Path(os.path.expanduser("~"), os.path.expanduser(folder)))


@cache
def code_version() -> bytes:
    """Changes with any file of this package, with Python, and with each installation of the engines' libraries."""
    package = Path(__file__).parents[1]
    version = blake2b(sys.version.encode(), digest_size=16)
    for folder, folders, names in os.walk(package):
        folders[:] = sorted(name for name in folders if name != "__pycache__")
        for name in sorted(name for name in names if not name.startswith(".")):
            with open(os.path.join(folder, name), "rb") as file:
                version.update(os.fsencode(name) + b"\0" + file.read() + b"\0")
    for spec in map(find_spec, _LIBRARIES):  # asking for their versions would take longer than a cached run
        status = os.stat(spec.origin) if spec and spec.origin else None
        version.update(repr(status and (status.st_size, status.st_mtime_ns)).encode())
    return version.digest()


class Cache:
    """Bytes by key, for any thread. With no folder it keeps nothing. What is put is written by `flush` or `close`."""

    def __init__(self, folder: Path | None = None) -> None:
        self._file = folder and folder / _FILE
        self._connection: sqlite3.Connection | None = None
        self._unwritten: dict[bytes, bytes] = {}
        self._written_at = time.monotonic()
        self._paused_until = 0.0
        self._lock = threading.RLock()

    def get(self, key: bytes) -> bytes | None:
        with self._lock, self._faults_ignored():
            if database := self._database():
                key += code_version()
                row = database.execute("SELECT value, used < ? FROM entries WHERE key = ?", (_now() - _FRESH, key))
                packed, stale = row.fetchone() or (self._unwritten.get(key, b""), False)
                row.close()
                if value := _unpacked(key, packed):
                    if stale:
                        self._unwritten[key] = packed
                    return value
        return None

    def put(self, key: bytes, value: bytes) -> None:
        with self._lock, self._faults_ignored():
            if self._file:
                key += code_version()
                self._unwritten[key] = zlib.compress(key + value, wbits=_WITH_CHECKSUM)
            if time.monotonic() - self._written_at > _WRITE_EVERY:
                self.flush()

    def flush(self) -> None:
        with self._lock, self._faults_ignored():
            rows = [(key, _now(), packed) for key, packed in self._unwritten.items()]
            self._unwritten, self._written_at = {}, time.monotonic()
            if rows and (database := self._database()):
                with database:
                    database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows)
                    while _size(database) > MAX_BYTES and database.execute(_EVICT).rowcount:
                        pass

    def close(self) -> None:
        with self._lock:
            self.flush()
            self._disconnect()
            self._file = None

    def _database(self) -> sqlite3.Connection | None:
        if self._connection is None and self._file and time.monotonic() >= self._paused_until:
            self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds pieces of the user's documents
            self._connection = sqlite3.connect(self._file, timeout=_LOCK_WAIT, check_same_thread=False)
            self._connection.execute("PRAGMA synchronous = OFF")
            self._connection.execute(_TABLE)
        return self._connection

    @contextmanager
    def _faults_ignored(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, UnicodeError, MemoryError) as error:  # damage can raise any of these
            self._disconnect()
            self._paused_until = time.monotonic() + _PAUSE
            if self._file and not isinstance(error, OSError) and _is_damage(error):
                with suppress(OSError):
                    self._file.unlink()

    def _disconnect(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            connection.close()


def _is_damage(error: Exception) -> bool:
    return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF in _DAMAGED


def _unpacked(key: bytes, packed: bytes) -> bytes | None:
    """An entry holds its own key and a checksum, since SQLite notices neither a changed byte nor a wrong row."""
    try:
        content = zlib.decompress(packed, wbits=_WITH_CHECKSUM)
    except (zlib.error, TypeError):
        return None
    return content.removeprefix(key) if content.startswith(key) else None


def _size(database: sqlite3.Connection) -> int:
    pages, free, size = (
        int(database.execute(f"PRAGMA {name}").fetchone()[0]) for name in ("page_count", "freelist_count", "page_size")
    )
    return (pages - free) * size


def _now() -> int:
    return int(time.time())
