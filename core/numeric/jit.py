"""Decorators that compile hot loops, cache the machine code and release the GIL."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"cache": True, "nogil": True, "error_model": "numpy"}


def kernel(function: Function) -> Function:
    return cast(Function, njit(**_OPTIONS)(function))


def simd_kernel(function: Function) -> Function:
    """Also lets sums and minima be reordered into vector instructions. It must meet no NaN."""
    freedoms = {"reassoc", "contract", "nsz", "nnan"}
    return cast(Function, njit(fastmath=freedoms, **_OPTIONS)(function))
