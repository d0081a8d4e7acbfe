"""How much biology ICA finds beside other methods, and how fast it is beside its peers.

python -m benchmarks.ica yield | speed | large. The published data is read from ../shared/data.
"""

import resource
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import gmean

from genequilt import core
from genequilt.core.examples import EXAMPLES
from genequilt.core.groups import Tails
from genequilt.core.numeric.axes import principal_axes

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
SEEDS = range(5)


def studies():
    """Name, dataset and components. The default was tuned on the first four alone."""

    def complete(dataset, **settings):
        return core.prepare(dataset, impute="knn", **settings).dataset

    spellman = core.read(DATA / "matrices/spellman1998.tsv.gz")
    cho = core.read(DATA / "matrices/cho1998_orf.tsv.gz")
    yield "D1 Spellman", complete(spellman.take_samples(np.arange(22))), 22
    yield "D2 Cho", complete(cho, floor=10, standardize="centre"), 16
    yield "Eisen", complete(EXAMPLES["yeast"].read()), 40
    yield "D3 Gasch", complete(core.read(DATA / "matrices/gasch2000.tsv.gz")), 50
    perou = core.read(
        DATA / "matrices/perou2000_subset.tsv.gz",
        platform=DATA / "matrices/perou2000_subset.genes.tsv",
        gene_column="name",
    )
    yield "Held out: Perou, human", complete(perou), 12
    yield "Held out: GDS507, human", complete(EXAMPLES["kidney"].read(), standardize="centre"), 12


def gene_pca(dataset, count):
    """PCA with the genes as observations, as in the paper; the dashboard's has the samples."""
    result = core.pca(dataset, components=count)
    centred = dataset.values - dataset.values.mean(axis=0)
    vars(result)["groups"] = Tails().of(principal_axes(centred)[1][:count] @ centred.T, "PC")
    return result


def yields(dataset, count):
    def mean(fit, seeds=SEEDS, **settings):
        return np.mean(
            [core.score(fit(dataset, seed=seed, **settings)).yields()["yield"][0] for seed in seeds]
        )

    rivals = {
        "PCA": max(
            mean(core.pca, [0], components=count),
            mean(lambda data, seed: gene_pca(data, count), [0]),
        ),
        "k-means": max(
            mean(core.kmeans, groups=2 * count, distance=d, restarts=1)
            for d in ("euclidean", "pearson")
        ),
        "FastICA": mean(core.ica, components=count, algorithm="fastica", as_published=True),
    }
    default = mean(core.ica, components=count)
    published = mean(core.ica, components=count, as_published=True)
    return {
        "k": count,
        **rivals,
        "As published": published,
        "Default": default,
        "Ratio": default / max(rivals.values()),
    }


def compare_yields():
    table = pd.DataFrame({name: yields(dataset, count) for name, dataset, count in studies()}).T
    print(table.round(2).to_string())
    print(f"Geometric mean of the first four: {gmean(table['Ratio'][:4]):.3f}")


def sparse_modules(genes, samples, modules):
    generator = np.random.default_rng(0)
    sources = generator.standard_t(4, (genes, modules)) * generator.lognormal(
        sigma=0.4, size=(genes, 1)
    )
    mixing = generator.normal(size=(modules, samples)) / np.arange(2, modules + 2)[:, None] ** 0.5
    return pd.DataFrame(sources @ mixing + generator.normal(size=(genes, samples)))


def timed(work, *arguments, **settings):
    start = time.perf_counter()
    outcome = work(*arguments, **settings)
    return time.perf_counter() - start, outcome


def log_likelihood(sources):
    """Of sources in one subspace, each at its best scale, up to a constant."""
    sources = sources / sources.std(axis=1, keepdims=True)
    for _ in range(50):
        sources = sources / np.sqrt(np.mean(np.tanh(sources) * sources, axis=1, keepdims=True))
    return np.linalg.slogdet(np.cov(sources))[1] / 2 - np.log(np.cosh(sources)).mean(axis=1).sum()


def compare_speed():
    from picard import picard
    from sica import base
    from sklearn.cluster import AgglomerativeClustering

    # stabilized-ica 2.0 passes an argument that scikit-learn has since renamed.
    base.AgglomerativeClustering = lambda affinity, **rest: AgglomerativeClustering(
        metric=affinity, **rest
    )

    gasch = core.prepare(core.read(DATA / "matrices/gasch2000.tsv.gz"), impute="knn").dataset
    core.ica(gasch, components=5)
    for name, frame in {
        "Gasch, 6,096 x 173": gasch.to_frame(),
        "Synthetic, 12,625 x 128": sparse_modules(12_625, 128, 70),
    }.items():
        ours = [
            timed(core.ica, frame, components=50, as_published=True, seed=seed) for seed in SEEDS
        ]
        theirs = [
            timed(
                picard,
                frame.to_numpy().T,
                n_components=50,
                ortho=False,
                extended=False,
                tol=1e-4,
                max_iter=1000,
                random_state=seed,
            )
            for seed in SEEDS
        ]
        for who, runs in (
            ("genequilt", [(t, r.fit.sources) for t, r in ours]),
            ("picard", [(t, r[2]) for t, r in theirs]),
        ):
            seconds, likelihoods = np.array(
                [(t, log_likelihood(sources)) for t, sources in runs]
            ).mean(axis=0)
            print(f"{name}, one fit, {who}: {seconds:.2f} s, log likelihood {likelihoods:.4f}")
        restarts = timed(core.ica, frame, components=50, restarts=20)[0]
        peer = timed(
            base.StabilizedICA(n_components=50, n_runs=20, n_jobs=-1).fit, frame.to_numpy().T
        )[0]
        print(f"{name}, 20 restarts: genequilt {restarts:.2f} s, stabilized-ica {peer:.2f} s")


def time_defaults():
    gasch = core.read(DATA / "matrices/gasch2000.tsv.gz")
    for name, data in {
        "Gasch": gasch,
        "Synthetic, 17,817 x 553": sparse_modules(17_817, 553, 100),
    }.items():
        seconds, result = timed(core.ica, data)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        print(
            f"{name}: {len(result.fit.weights)} components in {seconds:.1f} s, peak {peak:.2f} GB"
        )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    {"yield": compare_yields, "speed": compare_speed, "large": time_defaults}[sys.argv[1]]()
