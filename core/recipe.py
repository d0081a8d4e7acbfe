"""A recipe names a question: which data, prepared how, by which method."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from genequilt.core import preparation
from genequilt.core.errors import InputError
from genequilt.core.hashing import content_id
from genequilt.core.methods import method_named
from genequilt.core.methods.declaration import FitParameters, Method
from genequilt.core.parameters import Parameters, setting
from genequilt.core.preparation import Preparation


class Seed(Parameters):
    seed: int = setting(
        0, "Seed", "The same seed repeats the same random start.", ge=0, lt=2**32, advanced=True
    )


@dataclass(frozen=True)
class Recipe:
    dataset: str
    preparation: Preparation
    method: Method[Any, Any]
    parameters: FitParameters
    seed: int

    @classmethod
    def from_settings(cls, dataset: str, method_name: str, settings: Mapping[str, Any]) -> Self:
        """Pick preparation, parameters and seed out of one flat mapping, as flags give them."""
        method = method_named(method_name)
        parameters = method.parameters.own(settings)
        return cls(dataset, Preparation.own(settings), method, parameters, Seed.own(settings).seed)

    @classmethod
    def from_json(cls, record: Any) -> Self:
        try:
            method = method_named(record["method"])
            return cls(
                str(record["dataset"]),
                Preparation.checked(dict(record.get("preparation", {}))),
                method,
                method.parameters.checked(dict(record.get("parameters", {}))),
                Seed.own(record).seed,
            )
        except InputError:
            raise
        except (KeyError, TypeError, ValueError):
            raise InputError(
                'A recipe needs a "dataset" and a "method", and may have "preparation",'
                ' "parameters" and a "seed". Start from a recipe.json that --out wrote.'
            ) from None

    def to_json(self) -> dict[str, Any]:
        return {
            "dataset": self.dataset,
            "preparation": self.preparation.model_dump(mode="json"),
            "method": self.method.name,
            "parameters": self.parameters.model_dump(mode="json"),
            "seed": self.seed,
        }

    def settings(self) -> dict[str, Any]:
        """The inverse of `from_settings`."""
        record = self.to_json()
        return {**record["preparation"], **record["parameters"], "seed": self.seed}

    @property
    def key(self) -> str:
        """Finds work that is already done or under way."""
        return content_id([self.to_json(), self.method.revision, preparation.REVISION])

    @property
    def preparation_key(self) -> str:
        """Shared by the recipes that see the same prepared matrix."""
        settings = self.preparation.model_dump(mode="json")
        return content_id([self.dataset, settings, self.parameters.needs(), preparation.REVISION])
