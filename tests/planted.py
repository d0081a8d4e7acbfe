"""A small study whose answer is known: four blocks of genes, each up in its own samples."""

import numpy as np
import pandas as pd

BLOCKS = ("heat", "cold", "salt", "starve")
GENES_PER_BLOCK, SAMPLES_PER_BLOCK = 40, 3


def planted_frame(seed=0):
    generator = np.random.default_rng(seed)
    signal = np.kron(np.eye(len(BLOCKS)), np.ones((GENES_PER_BLOCK, SAMPLES_PER_BLOCK)))
    values = 3 * signal - 0.75 + generator.normal(scale=0.3, size=signal.shape)
    genes = [f"{block}{number:02}" for block in BLOCKS for number in range(GENES_PER_BLOCK)]
    samples = [f"{block}_{number}" for block in BLOCKS for number in range(SAMPLES_PER_BLOCK)]
    frame = pd.DataFrame(values.round(3), pd.Index(genes, name="id"), samples)
    return frame.iloc[generator.permutation(len(genes)), generator.permutation(len(samples))]


def write_study(folder, seed=0):
    """Write the matrix, its sample sheet and a set for each block, and return the three paths."""
    frame = planted_frame(seed)
    paths = [folder / name for name in ("study.tsv", "sheet.csv", "blocks.gmt")]
    frame.to_csv(paths[0], sep="\t")
    paths[1].write_text("sample,stress\n" + "".join(f"{name},{name[:-2]}\n" for name in frame))
    sets = (
        [block.upper(), f"{block} response", *frame.filter(like=block, axis=0).index]
        for block in BLOCKS
    )
    paths[2].write_text("".join("\t".join(line) + "\n" for line in sets))
    return paths
