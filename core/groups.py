"""Gene groups: what every method yields, and what enrichment, plots and exports take."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from genequilt.core.arrays import Floats, Indices
from genequilt.core.parameters import Parameters, setting


@dataclass(frozen=True, eq=False)
class GeneGroup:
    """`rows` are positions in the analysed matrix; with `scores`, the strongest come first."""

    name: str
    rows: Indices
    scores: Floats | None = None
    direction: Literal["up", "down"] | None = None


@dataclass(frozen=True, eq=False)
class GeneGroups:
    """Named groups, which may overlap, out of the `universe_size` genes that were analysed."""

    members: tuple[GeneGroup, ...]
    universe_size: int
    score_name: str = ""

    def __iter__(self) -> Iterator[GeneGroup]:
        return iter(self.members)

    def __len__(self) -> int:
        return len(self.members)

    def __getitem__(self, position: int) -> GeneGroup:
        return self.members[position]


class Grouping(Parameters):
    """How a finished fit is turned into groups. It applies at once, with no new fit."""

    def sentence(self) -> str:
        return ""


class Tails(Grouping):
    tail_percent: float = setting(
        7.5, "Tail %", "Share of genes taken from each end of a component.", gt=0, le=50
    )

    z_score: float | None = setting(
        None, "Or z-score", "Instead, take genes this many deviations out.", gt=0, blank="None"
    )

    def sentence(self) -> str:
        if self.z_score:
            return (
                f"Genes over {self.z_score:g} standard deviations above a component's mean weight"
                " formed one group, and those as far below another."
            )
        return (
            f"The {self.tail_percent:g}% of genes with the highest weights in a component formed"
            f" one group, and the {self.tail_percent:g}% with the lowest another."
        )

    def of(self, weights: Floats, prefix: str) -> GeneGroups:
        """The top and then the bottom genes of each row of components x genes `weights`."""
        gene_count = weights.shape[1]
        # The nudge keeps 7.3% of 1,000 from rounding down to 72.
        size = max(1, int(gene_count * self.tail_percent / 100 + 1e-9))
        groups = []
        for number, component in enumerate(weights, start=1):
            ascending = np.argsort(component)
            top, bottom = ascending[::-1][:size], ascending[:size]
            if self.z_score:
                away, least = (
                    component[ascending] - component.mean(),
                    self.z_score * component.std(),
                )
                top, bottom = ascending[away > least][::-1], ascending[away < -least]
            groups.append(GeneGroup(f"{prefix}{number} top", top, component[top], "up"))
            groups.append(GeneGroup(f"{prefix}{number} bottom", bottom, component[bottom], "down"))
        return GeneGroups(tuple(groups), gene_count, "Weight")


def partition(
    labels: Indices,
    noun: str,
    scores: Floats | None = None,
    score_name: str = "",
    *,
    order: Indices | None = None,
) -> GeneGroups:
    """One group for each label from 0 up, named "<noun> 1" and so on.

    Genes are listed by falling score, or else as they stand in `order` or in the matrix.
    """
    if order is None:
        order = np.arange(len(labels)) if scores is None else np.argsort(-scores, kind="stable")
    order = order[np.argsort(labels[order], kind="stable")]
    pieces = np.split(order, np.cumsum(np.bincount(labels))[:-1])
    groups = (
        GeneGroup(f"{noun} {number}", rows, None if scores is None else scores[rows])
        for number, rows in enumerate(pieces, start=1)
    )
    return GeneGroups(tuple(groups), len(labels), score_name)


def numbered_by_size(labels: Indices) -> Indices:
    """Renumber labels from 0, largest group first; of equals, the one met first."""
    _, first, inverse, sizes = np.unique(
        labels, return_index=True, return_inverse=True, return_counts=True
    )
    return np.argsort(np.lexsort((first, -sizes)))[inverse]
