"""Dropped files and readings of them, kept apart from the library until one is accepted."""

import re
import secrets
import shutil
import time
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Literal, NamedTuple

from genequilt.app.library import Library
from genequilt.core.dataset import Dataset
from genequilt.core.errors import InputError, NotFoundError
from genequilt.core.examples import best_bundled_gene_sets
from genequilt.core.hashing import content_id
from genequilt.core.readers import ReadOptions, read_dataset
from genequilt.core.readers.sample_sheet import with_sample_sheet
from genequilt.core.readers.text import read_text
from genequilt.core.store import Store
from genequilt.core.store.folders import Record

Role = Literal["matrix", "samples", "sets"]

_KEPT_SECONDS = 24 * 3600


class Reading(NamedTuple):
    """A dataset with the gene sets that suit it, or the reason why there is none."""

    dataset: Dataset | None
    gene_sets: str
    problem: str


@dataclass(frozen=True)
class Upload:
    folder: Path

    @classmethod
    def begin(cls, library: Library) -> "Upload":
        uploads = library.root / "uploads"
        for abandoned in uploads.glob("*"):
            if time.time() - abandoned.stat().st_mtime > _KEPT_SECONDS:
                cls(abandoned).discard()
        upload = cls(uploads / secrets.token_hex(12))
        upload.folder.mkdir(parents=True)
        return upload

    @classmethod
    def find(cls, library: Library, upload_id: str) -> "Upload":
        folder = library.root / "uploads" / upload_id
        if not (upload_id.isalnum() and folder.is_dir()):
            raise NotFoundError(
                "This upload was accepted already, or left for over a day."
                " Look for it in the library, or drop the file again."
            )
        return cls(folder)

    @property
    def id(self) -> str:
        return self.folder.name

    def receive(self, role: Role, name: str, stream: IO[bytes]) -> Path:
        """Keep a file under its own name, which messages quote, as far as that name is safe."""
        self.remove(role)
        (self.folder / role).mkdir()
        arriving = self.folder / f"{role}.part"
        with arriving.open("wb") as file:
            shutil.copyfileobj(stream, file, 1 << 20)
        safe = re.sub(r"[^\w .,()+-]", "_", name)[-60:].strip(". ")
        return arriving.rename(self.folder / role / (safe or "file"))

    def file(self, role: Role) -> Path | None:
        return next((self.folder / role).glob("*"), None)

    def remove(self, role: Role) -> None:
        shutil.rmtree(self.folder / role, ignore_errors=True)

    def read(self, options: ReadOptions) -> None:
        """Read the files and keep the outcome. If only the sheet is bad, the matrix is kept."""
        store, key, matrix = Store(self.folder), self.reading_key(options), self.file("matrix")
        outcome = {"problem": ""}
        try:
            dataset = read_dataset([matrix or self.folder], options)
        except InputError as error:
            store.answers.save(Record({"problem": str(error)}, {}), key)
            return
        if sheet := self.file("samples"):
            try:
                dataset = with_sample_sheet(dataset, read_text(sheet))
            except InputError as error:
                outcome["problem"] = str(error)
        outcome["dataset"], outcome["sheet"] = (
            store.save_dataset(dataset),
            store.save_sheet(dataset),
        )
        outcome["gene_sets"] = best_bundled_gene_sets(dataset.genes)
        store.answers.save(Record(outcome, {}), key)

    def reading(self, options: ReadOptions) -> Reading | None:
        """What `read` found, or None if it has yet to run with these options."""
        store, key = Store(self.folder), self.reading_key(options)
        if key not in store.answers:
            return None
        outcome = store.answers.load(key).manifest
        if "dataset" not in outcome:
            return Reading(None, "", outcome["problem"])
        dataset = store.with_sheet(store.load_dataset(outcome["dataset"]), outcome["sheet"])
        return Reading(dataset, outcome["gene_sets"], outcome["problem"])

    def reading_key(self, options: ReadOptions) -> str:
        files = [self.file("matrix"), self.file("samples")]
        return content_id(
            [options.model_dump(), [file and file.stat().st_mtime_ns for file in files]]
        )

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
