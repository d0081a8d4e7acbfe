"""Dropped files and readings of them, kept apart from the library until one is accepted."""

import re
import secrets
import shutil
import time
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Literal, NamedTuple

from genequilt.app.library import Library
from genequilt.app.settings import Settings
from genequilt.core.dataset import Dataset
from genequilt.core.errors import InputError, NotFoundError
from genequilt.core.examples import best_bundled_gene_sets
from genequilt.core.hashing import content_id
from genequilt.core.readers import Dialogue, ReadOptions, read_file
from genequilt.core.readers.geo_download import Download, download
from genequilt.core.readers.options import QuestionError
from genequilt.core.readers.platform import with_platform
from genequilt.core.readers.sample_sheet import with_sample_sheet
from genequilt.core.readers.text import read_text
from genequilt.core.store import Store
from genequilt.core.store.folders import Record

Role = Literal["matrix", "accession", "samples", "platform", "sets", "ontology"]

_KEPT_SECONDS = 24 * 3600


class Reading(NamedTuple):
    """A dataset with the gene sets that suit it, or the reason why there is none.

    `offered` holds the settings that apply to the files. If `asks`, the problem is a question.
    """

    dataset: Dataset | None
    gene_sets: str
    problem: str
    asks: bool
    offered: dict[str, list[str]]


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

    @property
    def source(self) -> Path:
        """The dropped file, or an empty one that is named for a GEO accession."""
        return self.file("matrix") or self.file("accession") or self.folder

    def read(self, options: ReadOptions) -> None:
        """Read the files and keep the outcome. If only a companion is bad, the matrix is kept."""
        store, key, dialogue = Store(self.folder), self.reading_key(options), Dialogue(options)
        outcome: dict[str, Any] = {"offered": dialogue.offered, "asks": False, "gene_sets": ""}
        saved = None
        try:
            saved = self._fetched(dialogue)
            dataset = saved.noted(read_file(saved.matrix, dialogue))
        except InputError as error:
            asks = isinstance(error, QuestionError)
            if saved is None and not asks:
                raise  # a failed download is not kept, so that it can be tried again
            outcome |= {"problem": str(error), "asks": asks}
        else:
            dataset, outcome["problem"] = self._annotated(dataset, saved.platform, dialogue)
            outcome["dataset"] = store.save_dataset(dataset)
            outcome["sheet"] = store.save_sheet(dataset)
            outcome["gene_sets"] = best_bundled_gene_sets(dataset.genes)
        store.answers.save(Record(outcome, {}), key)

    def _fetched(self, dialogue: Dialogue) -> Download:
        if accession := self.file("accession"):
            return download(accession.name, self.folder / "geo", Settings().geo_mirror, dialogue)
        return Download(self.source)

    def _annotated(
        self, dataset: Dataset, fetched: Path | None, dialogue: Dialogue
    ) -> tuple[Dataset, str]:
        problems = []
        if platform := self.file("platform") or fetched:
            try:
                dataset = with_platform(dataset, read_text(platform), dialogue)
            except InputError as error:
                problems.append(f"The platform table is not used. {error}")
        if sheet := self.file("samples"):
            try:
                dataset = with_sample_sheet(dataset, sheet)
            except InputError as error:
                problems.append(f"The sample sheet is not used. {error}")
        return dataset, " ".join(problems)

    def reading(self, options: ReadOptions) -> Reading | None:
        """What `read` found, or None if it has yet to run with these options."""
        store, key = Store(self.folder), self.reading_key(options)
        if key not in store.answers:
            return None
        outcome, dataset = store.answers.load(key).manifest, None
        if "dataset" in outcome:
            dataset = store.with_sheet(store.load_dataset(outcome["dataset"]), outcome["sheet"])
        return Reading(dataset, *(outcome[name] for name in Reading._fields[1:]))

    def reading_key(self, options: ReadOptions) -> str:
        files = [self.file("matrix"), self.file("samples"), self.file("platform")]
        return content_id(
            [options.model_dump(), [file and file.stat().st_mtime_ns for file in files]]
        )

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
