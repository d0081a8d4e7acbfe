"""Distances between the rows of a matrix, written once for every method."""

from genequilt.core.distance.definitions import (
    ANGULAR,
    DISTANCE_LABELS,
    DISTANCE_PHRASES,
    CentroidDistance,
    Distance,
    as_points,
    directionless,
)

__all__ = [
    "ANGULAR",
    "DISTANCE_LABELS",
    "DISTANCE_PHRASES",
    "CentroidDistance",
    "Distance",
    "as_points",
    "directionless",
]
