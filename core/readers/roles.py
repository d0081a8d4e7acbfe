"""Which columns of a plain table are IDs, annotations and samples, judged by its first rows."""

import re
from collections.abc import Sequence

import numpy as np

from genequilt.core.arrays import Mask
from genequilt.core.errors import InputError
from genequilt.core.readers import vocabulary
from genequilt.core.readers.columns import Roles
from genequilt.core.readers.delimited import Table
from genequilt.core.readers.numbers import find_notation, parse_numbers
from genequilt.core.readers.options import Dialogue, QuestionError
from genequilt.core.wording import counted, listed, quoted

# Fewer rows than this can be whole numbers, or count upwards, by chance.
_TELLING_ROWS = 20
# "<0.01", "(1.5)", "12%" and "3.5 ng" are values that need mending, not descriptions.
_SPOILED_NUMBER = re.compile(r"\W{0,3}\d+([.,]\d+)*\W{0,2}|\W?\d+[.,]\d+ ?[^\W\d]{1,4}|#{2,}")


class Survey:
    """What the first block of rows shows of each column."""

    def __init__(self, table: Table, dialogue: Dialogue) -> None:
        self.table, self.options = table, dialogue.options
        self.block = next(table.blocks())
        self.columns = range(len(table.header))
        unlabelled = [c for c in self.columns[1:] if not self._is_labelled_annotation(c)]
        self.notation = find_notation(table, self.block, unlabelled, dialogue)
        shape = len(self.block.lines), len(self.columns)
        self.values, self.words = np.empty(shape, order="F"), np.empty(shape, bool, order="F")
        # Apart, since one word sends all the cells beside it the slow way.
        for part in filter(None, (unlabelled, sorted({*self.columns} - {*unlabelled}))):
            numbers = parse_numbers(self.block, part, self.notation)
            self.values[:, part], self.words[:, part] = numbers
        known = np.isfinite(self.values)
        sizes = np.abs(np.where(known, self.values, 0))
        self.counts = np.count_nonzero(known, axis=0)
        self.blank: Mask = np.asarray((~self.words & np.isnan(self.values)).all(axis=0))
        self.whole = (sizes == np.floor(sizes)).all(axis=0)
        self.largest = sizes.max(axis=0)
        self.numeric = [self._is_numeric(column) for column in self.columns]

    def roles(self) -> Roles:
        """Columns that are empty so far count as samples."""
        self._check_named([*self.options.annotation_columns, *self.options.sample_columns])
        ids = self._id_column()
        others = [c for c in self.columns if c != ids and not self._numbers_rows(c)]
        samples = [column for column in others if self._may_be_sample(column)]
        filled = [column for column in samples if not self.blank[column]]
        for column in others:
            self._check_not_a_sample(column, filled)
        for edge in (filled, filled[::-1]):
            for column in edge:
                if not self._is_second_id(column, filled):
                    break
                samples.remove(column)
        return Roles(ids, sorted(set(others) - set(samples)), samples)

    def _is_numeric(self, column: int) -> bool:
        """Distinct cells are counted, so that a repeated "low" cannot hide a sample."""
        if not self.words[:, column].any():
            return not self.blank[column]
        cells = np.array(self.block.texts(column), dtype=object)
        words = set(cells[self.words[:, column]])
        spoiled = set(filter(_SPOILED_NUMBER.fullmatch, words))
        numbers = set(cells[np.isfinite(self.values[:, column])])
        return len(numbers) + len(spoiled) >= len(words - spoiled)

    def _is_labelled_annotation(self, column: int) -> bool:
        title = self.table.title(column)
        return title not in self.options.sample_columns and (
            title in self.options.annotation_columns or vocabulary.heads_annotation(title)
        )

    def _may_be_sample(self, column: int) -> bool:
        if self.table.title(column) in self.options.sample_columns:
            return True
        if self.whole[column] and vocabulary.heads_positions(self.table.header[column]):
            return False
        return not self._is_labelled_annotation(column) and (
            self.numeric[column] or self.blank[column]
        )

    def _numbers_rows(self, column: int) -> bool:
        """R and pandas write row numbers first. They stay, in gaps, when rows are filtered out."""
        return bool(
            column == 0
            and vocabulary.heads_row_numbers(self.table.header[0])
            and self.table.title(0) not in self.options.sample_columns
            and self._rises(0)
            and (self.values[0, 0] <= 1 or vocabulary.heads_ids(self.table.header[1]))
        )

    def _rises(self, column: int) -> bool:
        return bool(self.whole[column] and (np.diff(self.values[:, column]) > 0).all())

    def _id_column(self) -> int:
        header = self.table.header
        if chosen := self.options.id_column:
            if chosen > len(header):
                raise InputError(
                    f"{self.table.name} has only {counted(len(header), 'column')},"
                    f" so the IDs cannot be in column {chosen}."
                )
            return chosen - 1
        used = [c for c in self.columns if not self.blank[c] or any(self.block.texts(c))]
        first, *rest = used or [0]
        labelled = [c for c in rest if vocabulary.heads_ids(header[c]) and not self.blank[c]]
        texts = [column for column in rest if not self.numeric[column]]
        if self._numbers_rows(first) and rest and rest[0] in labelled + texts:
            return rest[0]
        if not header[first] or vocabulary.heads_ids(header[first]):
            return first
        if not self.numeric[first]:
            cells = self.block.texts(first)
            describes = 2 * len(set(cells)) < len(cells) or "descr" in header[first].lower()
            return labelled[0] if describes and labelled else first
        if self._could_be_ids(first, [column for column in rest if self.numeric[column]]):
            return first
        if labelled or texts:
            return (labelled or texts)[0]
        raise QuestionError(
            f"The first column of {self.table.name}, {quoted(header[first])}, looks like a sample,"
            " and no column holds gene IDs. Add one or, if these are IDs, say so (--id-column 1)."
        )

    def _could_be_ids(self, column: int, numeric: Sequence[int]) -> bool:
        name = self.table.header[column]
        if vocabulary.heads_annotation(name) or vocabulary.heads_sample_ids(name):
            return True
        if not self.whole[column] or (self.values[:, column] < 0).any():
            return False
        counts_up = self._rises(column) and len(self.values) >= _TELLING_ROWS
        return counts_up or not self.whole[numeric].any() or self._dwarfs(column, numeric)

    def _dwarfs(self, column: int, others: Sequence[int]) -> bool:
        return bool(
            self.counts[column]
            and np.nanmedian(self.values[:, column]) > 20 * np.median(self.largest[others])
        )

    def _is_second_id(self, column: int, samples: Sequence[int]) -> bool:
        """Whole numbers at the edge of the samples, and unlike them."""
        title = self.table.title(column)
        others = [sample for sample in samples if sample != column]
        if title in self.options.sample_columns or not self.whole[column] or len(others) < 2:
            return False
        if self._dwarfs(column, others):
            return True
        # A column of zeros is the reference of a time course.
        telling = self.counts[column] >= _TELLING_ROWS and self.largest[column] > 0
        if telling and np.mean(self.whole[others]) < 0.5:
            raise self._question(title, "holds whole numbers, and the samples have decimals")
        return False

    def _check_not_a_sample(self, column: int, samples: Sequence[int]) -> None:
        """A title that can mean either is believed only after another statistic, such as a mean."""
        title, before = self.table.title(column), column - 1
        settled = title in (*self.options.annotation_columns, *self.options.sample_columns)
        if settled or not (samples and self.numeric[column]):
            return
        if not vocabulary.could_head_a_sample(title):
            return
        follows = before > 0 and self._is_labelled_annotation(before) and not self.whole[before]
        unlike = self.whole[column] and not self.whole[samples].any()
        if not (follows or unlike or self._dwarfs(column, samples)):
            raise self._question(title, "has the title of an annotation and the values of a sample")

    def _question(self, title: str, doubt: str) -> QuestionError:
        return QuestionError(
            f"In {self.table.name}, {quoted(title)} {doubt}. Say whether it describes the genes"
            " (--annotation-columns) or is a sample (--sample-columns)."
        )

    def _check_named(self, names: Sequence[str]) -> None:
        titles = [self.table.title(column) for column in self.columns]
        if unknown := [name for name in names if name not in titles]:
            raise InputError(
                f"{self.table.name} has no column {listed(unknown)}. It has {listed(titles)}."
            )
