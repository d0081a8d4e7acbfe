"""Feature spaces for nonlinear ICA (Harmeling et al. 2002; Lee and Batzoglou 2003)."""

import numpy as np

from genequilt.core.arrays import Floats

_BASIS_GENES = 400


def kernel_features(
    points: Floats, *, gaussian: bool, width: float, generator: np.random.Generator
) -> Floats:
    """Each gene's coordinates in the part of the feature space that a sample of genes spans.

    Genes are first scaled to a mean squared length of one, so `width` has no unit.
    """
    scaled = points / (np.sqrt(np.vecdot(points, points).mean()) or 1)
    basis = generator.choice(len(points), min(_BASIS_GENES, len(points)), replace=False)
    products = scaled @ scaled[basis].T
    if gaussian:
        squares = np.vecdot(scaled, scaled)
        similarities = np.exp((2 * products - squares[:, None] - squares[basis]) / width)
    else:
        similarities = (products + 1) ** 2
    eigenvalues, vectors = np.linalg.eigh(similarities[basis])
    spanned = eigenvalues > 1e-9 * eigenvalues[-1]
    features: Floats = similarities @ (vectors[:, spanned] / np.sqrt(eigenvalues[spanned]))
    return features
