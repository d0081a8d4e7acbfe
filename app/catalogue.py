"""What people can edit, and what the library lists, in one SQLite file."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from genequilt.core.errors import InputError, NotFoundError

FORMAT = 1

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS datasets (
    id TEXT PRIMARY KEY,
    title TEXT NOT NULL,
    genes INTEGER NOT NULL,
    samples INTEGER NOT NULL,
    sheet TEXT NOT NULL,
    gene_sets TEXT NOT NULL,
    created REAL NOT NULL
);
CREATE TABLE IF NOT EXISTS results (
    id TEXT PRIMARY KEY,
    dataset TEXT NOT NULL REFERENCES datasets,
    method TEXT NOT NULL,
    summary TEXT NOT NULL,
    preparation TEXT NOT NULL,
    created REAL NOT NULL
);
CREATE TABLE IF NOT EXISTS gene_sets (id TEXT PRIMARY KEY, title TEXT NOT NULL);
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class DatasetEntry(NamedTuple):
    """`sheet` and `gene_sets` are the ones that a link opens with if it names none."""

    id: str
    title: str
    genes: int
    samples: int
    sheet: str
    gene_sets: str
    created: float


class ResultEntry(NamedTuple):
    """Results with equal `preparation` were prepared alike."""

    id: str
    dataset: str
    method: str
    summary: str
    preparation: str
    created: float


class Catalogue:
    def __init__(self, path: Path) -> None:
        self._path = path
        with self._connection() as database:
            (found,) = database.execute("PRAGMA user_version").fetchone()
            if found > FORMAT:
                raise InputError(
                    f"{path.parent} was saved by a newer genequilt. Upgrade to open it."
                )
            if not found:
                database.executescript(_SCHEMA)

    def add_dataset(self, entry: DatasetEntry) -> None:
        with self._connection() as database:
            database.execute("INSERT OR REPLACE INTO datasets VALUES (?, ?, ?, ?, ?, ?, ?)", entry)

    def add_result(self, entry: ResultEntry) -> None:
        """A result that is asked for again becomes the latest."""
        with self._connection() as database:
            database.execute("INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?)", entry)

    def add_gene_sets(self, sets_id: str, title: str) -> None:
        with self._connection() as database:
            database.execute("INSERT OR IGNORE INTO gene_sets VALUES (?, ?)", (sets_id, title))

    def prefer_gene_sets(self, dataset_id: str, sets: str) -> None:
        with self._connection() as database:
            database.execute("UPDATE datasets SET gene_sets = ? WHERE id = ?", (sets, dataset_id))

    def find_dataset(self, dataset_id: str) -> DatasetEntry | None:
        with self._connection() as database:
            row = database.execute("SELECT * FROM datasets WHERE id = ?", (dataset_id,)).fetchone()
        return DatasetEntry(*row) if row else None

    def dataset(self, dataset_id: str) -> DatasetEntry:
        entry = self.find_dataset(dataset_id)
        if entry is None:
            raise NotFoundError("This library has no such dataset. Check that the link is whole.")
        return entry

    def datasets(self) -> list[DatasetEntry]:
        with self._connection() as database:
            return [DatasetEntry(*row) for row in database.execute("SELECT * FROM datasets")]

    def results(self, dataset_id: str | None = None) -> list[ResultEntry]:
        """Oldest first."""
        query = "SELECT * FROM results WHERE dataset = coalesce(?, dataset) ORDER BY created"
        with self._connection() as database:
            return [ResultEntry(*row) for row in database.execute(query, (dataset_id,))]

    def gene_sets(self) -> dict[str, str]:
        with self._connection() as database:
            return dict(database.execute("SELECT id, title FROM gene_sets ORDER BY title"))

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        """One for each use: a connection must cross neither threads nor a fork."""
        with closing(sqlite3.connect(self._path, timeout=60)) as database, database:
            yield database
