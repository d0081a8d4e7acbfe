"""Scanned slides in the library: their pixels, measurements, corrections and datasets.

Slides that were dropped together are a batch. Like a result, a batch never changes: a correction
saves the next version of it, so the browser's Back button undoes one. Deleting and restoring
save versions too, and the last version says whether they are all in the bin.
"""

import io
import secrets
import time
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from typing import Self

from genequilt.app.catalogue import BinnedError
from genequilt.app.library import Library
from genequilt.app.uploads import Upload
from genequilt.app.visitor import require_owner, visitor
from genequilt.core.errors import InputError, NotFoundError
from genequilt.core.hashing import content_id
from genequilt.core.scans import records
from genequilt.core.scans.array_list import ArrayList
from genequilt.core.scans.images import Scan
from genequilt.core.scans.outputs import as_gpr, gpr_name
from genequilt.core.scans.slide import Slide
from genequilt.core.store.folders import Record, records_in


@dataclass(frozen=True)
class Batch:
    """`slides` and `array_list` are records' ids. `verdicts` has each slide's flags set by hand.

    All versions share a `series`. `sheet` is the text of a sample sheet that came with the scans.
    """

    title: str
    slides: list[str]
    verdicts: list[dict[str, str]]
    array_list: str = ""
    sheet: str = ""
    problems: list[str] = field(default_factory=list)
    series: str = field(default_factory=lambda: secrets.token_hex(8))
    owner: str = field(default_factory=lambda: visitor().name)
    saved: float = 0.0
    binned: float = 0.0

    def with_verdict(self, number: int, spot: int, verdict: str) -> Self:
        """An empty verdict leaves the spot to its measured flags."""
        own = {key: said for key, said in self.verdicts[number].items() if key != str(spot)}
        own |= {str(spot): verdict} if verdict else {}
        return replace(self, verdicts=[*self.verdicts[:number], own, *self.verdicts[number + 1 :]])

    def without(self, number: int) -> Self:
        kept = [place for place in range(len(self.slides)) if place != number]
        slides, verdicts = [self.slides[n] for n in kept], [self.verdicts[n] for n in kept]
        return replace(self, slides=slides, verdicts=verdicts)


class SlideBox:
    def __init__(self, library: Library) -> None:
        self.library = library
        self.scans = library.records("scans", "scan")
        self.slides = library.records("slides", "slide")
        self.array_lists = library.records("array_lists", "array list")
        self.batches = library.records("batches", "batch of slides")
        self.origins = library.records("origins", "dataset")

    def save_scan(self, scan: Scan) -> str:
        return self.scans.save(records.scan_record(scan))

    def scan(self, scan_id: str) -> Scan:
        return records.scan_from(self.scans.load(scan_id))

    def save_array_list(self, array_list: ArrayList | None) -> str:
        return self.array_lists.save(records.array_list_record(array_list)) if array_list else ""

    def array_list(self, list_id: str) -> ArrayList | None:
        return records.array_list_from(self.array_lists.load(list_id)) if list_id else None

    def save_slide(self, slide: Slide, scan_id: str) -> str:
        return self.slides.save(records.slide_record(slide, scan_id))

    def slide(self, slide_id: str) -> tuple[Slide, str]:
        """As it was measured, with no flags set by hand; and the id of its scan."""
        return _stored_slide(self.library, slide_id)

    def pixels(self, slide_id: str) -> Scan:
        """The scan with its channels as the slide read them."""
        slide, scan_id = self.slide(slide_id)
        scan = self.scan(scan_id)
        return scan.swapped() if slide.measuring.swap_channels else scan

    def reviewed(self, batch: Batch, number: int) -> Slide:
        if not 0 <= number < len(batch.slides):
            raise NotFoundError("This batch has no such slide. Check that the link is whole.")
        return self.slide(batch.slides[number])[0].with_verdicts(batch.verdicts[number])

    def save_batch(self, batch: Batch) -> str:
        return self.batches.save(Record(asdict(replace(batch, saved=time.time())), {}))

    def batch(self, batch_id: str) -> Batch:
        batch = _stored_batch(self.library, batch_id)
        if batch.series not in self.latest():
            raise BinnedError("These slides were deleted. They can be restored from the bin.")
        return batch

    def refuse_binned(self, slide_id: str) -> None:
        live = self.latest()
        if not any(slide_id in b.slides and b.series in live for b in self.versions().values()):
            raise NotFoundError("This slide is not in the library. It may be in the bin.")

    def versions(self) -> dict[str, Batch]:
        """Every batch by its id, from the oldest to the newest."""
        ids = (folder.name for folder in records_in(self.batches.root))
        found = ((batch_id, _stored_batch(self.library, batch_id)) for batch_id in ids)
        return dict(sorted(found, key=lambda pair: pair[1].saved))

    def latest(self, *, binned: bool = False) -> dict[str, tuple[str, Batch]]:
        """The last version of each series in the library, or else in the bin, with its id."""
        last = {batch.series: (batch_id, batch) for batch_id, batch in self.versions().items()}
        return {series: pair for series, pair in last.items() if bool(pair[1].binned) == binned}

    def set_binned(self, series: str, binned: bool) -> None:
        if not (found := self.latest(binned=not binned).get(series)):
            raise NotFoundError("These slides are no longer there. Reload the page.")
        require_owner(f"{'delete' if binned else 'restore'} these slides", found[1].owner)
        self.save_batch(replace(found[1], binned=time.time() * binned))

    def hand_over(self, batch_id: str) -> Upload:
        """The spots as GenePix files, waiting to be imported like any others."""
        batch = self.batch(batch_id)
        slides = [self.reviewed(batch, number) for number in range(len(batch.slides))]
        for slide in slides:
            if slide.layout != slides[0].layout:
                raise InputError(
                    f"{slides[0].name} has {slides[0].layout}, but {slide.name} has"
                    f" {slide.layout}. Give the layout and measure again, or leave one out."
                )
        upload = Upload.begin(self.library)
        for slide in slides:
            upload.add(gpr_name(slide), io.BytesIO(as_gpr(slide)))
        if batch.sheet:
            upload.receive("samples", "samples.txt", io.BytesIO(batch.sheet.encode()))
        upload.batch_mark.write_text(batch_id)
        return upload

    def note_origin(self, upload: Upload, dataset_id: str) -> None:
        """If an accepted upload came from slides, remember which."""
        if upload.batch_mark.exists():
            origin = Record({"batch": upload.batch_mark.read_text()}, {})
            self.origins.save(origin, _origin_key(dataset_id))

    def origin(self, dataset_id: str) -> str | None:
        """The batch whose spots are the dataset's rows."""
        key = _origin_key(dataset_id)
        if key not in self.origins:
            return None
        batch_id: str = self.origins.load(key).manifest["batch"]
        return batch_id if _stored_batch(self.library, batch_id).series in self.latest() else None


def _origin_key(dataset_id: str) -> str:
    """Not the dataset's own id, or the scans would be shared, exported and deleted with it."""
    return content_id(["slides of", dataset_id])


@lru_cache(maxsize=32)
def _stored_slide(library: Library, slide_id: str) -> tuple[Slide, str]:
    record = SlideBox(library).slides.load(slide_id)
    return records.slide_from(record), record.manifest["scan"]


@lru_cache(maxsize=4096)
def _stored_batch(library: Library, batch_id: str) -> Batch:
    return Batch(**SlideBox(library).batches.load(batch_id).manifest)
