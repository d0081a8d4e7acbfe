import numpy as np
import pytest
from numpy.testing import assert_array_equal

from genequilt import core
from genequilt.core.readers import delimited
from genequilt.core.readers.short_decimals import parse_rows


def test_numbers_are_rounded_as_python_rounds_them():
    random = np.random.default_rng(0)
    cells = ["-0", ".5", "5.", "007", "999999999999999", ".000000000000001"]
    for length in random.integers(1, 16, 20_000):
        digits, point = "".join(map(str, random.integers(0, 10, length))), random.integers(length)
        cells.append(f"{random.choice(['', '-'])}{digits[:point]}.{digits[point:]}")
    values, _ = parse_rows("\n".join(f"g\t{cell}" for cell in cells), "\t", ".", 2, [1])
    assert values[:, 0].tobytes() == np.array([float(cell) for cell in cells]).tobytes()


def test_text_gaps_and_the_order_of_columns():
    values, texts = parse_rows('"a;b";1,5;é;NA\n007;null;;-2\nc;;5"x;3\n', ";", ",", 4, [3, 1])
    assert_array_equal(values, [[np.nan, 1.5], [-2, np.nan], [3, np.nan]])
    assert texts == {0: ["a;b", "007", "c"], 2: ["é", "", '5"x']}


@pytest.mark.parametrize(
    "row",
    [
        "g",
        "",
        "g\t1\t2",
        "g\t-",
        "g\t.",
        "g\t1.2.3",
        "g\t1e5",
        "g\tNAB",
        "g\tN",
        "g\t-NA",
        '"g\t1',
        '"g""h"\t1',
        "g\t" + "1" * 16,
    ],
)
def test_anything_else_is_left_to_the_general_parser(row):
    assert parse_rows(f"g\t1\n{row}\n", "\t", ".", 2, [1]) is None


def test_swept_files_read_as_others_do(read, monkeypatch):
    monkeypatch.setattr(delimited, "_CELLS_IN_A_BLOCK", 1)
    monkeypatch.setattr(delimited, "_FEWEST_ROWS_IN_A_BLOCK", 4)
    random = np.random.default_rng(0)
    whole = "id\tabout\ta\tb\n" + "".join(f'g{n}\t"x y"\t{n}.25\t-{n}.5\n' for n in range(30))

    def outcome(content, threshold):
        monkeypatch.setattr(delimited, "_LONG_ENOUGH_TO_SWEEP", threshold)
        try:
            return read(content).id
        except core.InputError as error:
            return str(error)

    for place in random.integers(20, len(whole), 200):
        piece = random.choice([*'\t\n"#-.e 1', "NA", "\n\n", ""])
        content = whole[:place] + piece + whole[place + random.integers(3) :]
        assert outcome(content, 0) == outcome(content, len(whole) * 2)
