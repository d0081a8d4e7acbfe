"""From a dataset as read to the matrix that a method sees."""

from genequilt.core.preparation.pipeline import REVISION, Prepared, apply_preparation
from genequilt.core.preparation.settings import Needs, Preparation

__all__ = ["REVISION", "Needs", "Preparation", "Prepared", "apply_preparation"]
