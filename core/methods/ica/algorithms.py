"""The ways of unmixing whitened data, behind one signature."""

from typing import Literal

import numpy as np

from genequilt.core.arrays import Floats
from genequilt.core.methods.ica.jade import jade
from genequilt.core.methods.ica.likelihood import MOST_STEPS, Unmixing, maximize_likelihood

Algorithm = Literal[
    "nmle",
    "infomax",
    "fastica",
    "fastica-deflation",
    "jade",
    "kernel-gaussian",
    "kernel-polynomial",
]

LABELS = {
    "nmle": "Maximum likelihood",
    "infomax": "Extended Infomax",
    "fastica": "FastICA, symmetric",
    "fastica-deflation": "FastICA, deflation",
    "jade": "JADE",
    "kernel-gaussian": "Gaussian kernel",
    "kernel-polynomial": "Polynomial kernel",
}
_NMLE = "natural-gradient maximum likelihood"
PHRASES = {
    "nmle": f"{_NMLE} (Lee and Batzoglou 2003)",
    "infomax": "extended Infomax (Lee, Girolami and Sejnowski 1999)",
    "fastica": "symmetric FastICA (Hyvärinen 1999)",
    "fastica-deflation": "FastICA with deflation (Hyvärinen 1999)",
    "jade": "JADE (Cardoso and Souloumiac 1993)",
    "kernel-gaussian": f"{_NMLE} after a Gaussian kernel (Lee and Batzoglou 2003)",
    "kernel-polynomial": f"{_NMLE} after a quadratic kernel (Lee and Batzoglou 2003)",
}

_GAUSSIAN_LOG_COSH = 0.374567


def unmix(algorithm: Algorithm, whitened: Floats, start: Floats, tolerance: float) -> Unmixing:
    """Kernel algorithms differ only in what was whitened. `tolerance` is for the likelihood."""
    if algorithm == "jade":
        return jade(whitened)
    if algorithm.startswith("fastica"):
        return _fastica(whitened, start, "parallel" if algorithm == "fastica" else "deflation")
    return maximize_likelihood(
        whitened, start, extended=algorithm == "infomax", tolerance=tolerance
    )


def _fastica(whitened: Floats, start: Floats, order: str) -> Unmixing:
    from sklearn.decomposition import FastICA  # slow to import

    model = FastICA(algorithm=order, whiten=False, w_init=start, max_iter=MOST_STEPS)
    sources = model.fit_transform(whitened.T)
    log_cosh = (np.logaddexp(sources, -sources) - np.log(2)).mean(axis=0)
    negentropy = float(np.sum((log_cosh - _GAUSSIAN_LOG_COSH) ** 2))
    return Unmixing(model.components_, negentropy, model.n_iter_ < MOST_STEPS)
