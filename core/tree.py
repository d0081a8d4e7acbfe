"""A binary tree over rows. Nothing here recurses, so a chain of any length is safe."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from genequilt.core.arrays import Floats, Indices

_NEEDS_QUOTES = re.compile(r"[\s()\[\]':;,_]|^$")


@dataclass(frozen=True, eq=False)
class Tree:
    """`linkage` is SciPy's matrix: row i joins two nodes into node `leaf_count + i`."""

    linkage: Floats

    @classmethod
    def from_merges(cls, pairs: Indices, heights: Floats) -> Self:
        """Number merges that name any one leaf of each side, listed in any order."""
        count = len(pairs) + 1
        leader = list(range(2 * count - 1))
        sizes = [1] * count
        joined = []

        def top(node: int) -> int:
            while leader[node] != node:
                leader[node] = leader[leader[node]]
                node = leader[node]
            return node

        ascending = np.argsort(heights, kind="stable")
        for node, (a, b) in enumerate(pairs[ascending].tolist(), start=count):
            a, b = top(a), top(b)
            leader[a] = leader[b] = node
            sizes.append(sizes[a] + sizes[b])
            joined.append((a, b) if a < b else (b, a))
        children = np.reshape(joined, (-1, 2))
        return cls(np.column_stack([children, heights[ascending], sizes[count:]]).astype(float))

    @property
    def leaf_count(self) -> int:
        return len(self.linkage) + 1

    @cached_property
    def children(self) -> Indices:
        return self.linkage[:, :2].astype(np.int64)

    @cached_property
    def sizes(self) -> Indices:
        """The number of leaves under every node, leaves included."""
        return np.concatenate([np.ones(self.leaf_count), self.linkage[:, 3]]).astype(np.int64)

    @cached_property
    def starts(self) -> Indices:
        """Where each node's first leaf stands in the leaf order."""
        sizes = self.sizes.tolist()
        starts = [0] * len(sizes)
        node = len(sizes)
        for left, right in reversed(self.children.tolist()):
            node -= 1
            starts[left], starts[right] = starts[node], starts[node] + sizes[left]
        return np.array(starts)

    @cached_property
    def leaf_order(self) -> Indices:
        return np.argsort(self.starts[: self.leaf_count])

    def cut(self, count: int) -> Indices:
        """Undo the last merges until there are `count` groups; label them in leaf order."""
        undone = self.children[max(self.leaf_count - count, 0) :]
        borders = np.sort(self.starts[undone[:, 1]])
        return np.searchsorted(borders, self.starts[: self.leaf_count], side="right")

    def table(self) -> pd.DataFrame:
        table = pd.DataFrame(self.linkage, columns=["left", "right", "height", "size"])
        return table.astype({"left": int, "right": int, "size": int})

    def newick(self, names: Sequence[str]) -> str:
        """A branch is as long as the heights at its two ends are apart."""
        heights = [0.0] * self.leaf_count + self.linkage[:, 2].tolist()
        children = self.children.tolist()
        parts = []
        waiting: list[int | str] = [";\n", len(heights) - 1]
        while waiting:
            item = waiting.pop()
            if isinstance(item, str):
                parts.append(item)
            elif item < self.leaf_count:
                parts.append(_newick_name(names[item]))
            else:
                left, right = children[item - self.leaf_count]
                to_left, to_right = (heights[item] - heights[child] for child in (left, right))
                waiting += [f":{to_right:.10g})", right, f":{to_left:.10g},", left, "("]
        return "".join(parts)


def _newick_name(name: str) -> str:
    """Outside quotes, Newick reads an underscore as a space."""
    return "'" + name.replace("'", "''") + "'" if _NEEDS_QUOTES.search(name) else name
