"""What a reduction declares, and what it gives for an instance."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from bayesat.encoders.codebook import Codebook
from bayesat.errors import InputError
from bayesat.problems.base import Assignment, Exact, Problem

Kind = Literal["many-one", "optimum-preserving", "rounded", "oracle"]


@dataclass(frozen=True)
class Reduced:
    """A target instance, with the witness maps between it and the source."""

    target: Problem
    forward: Callable[[Assignment], Assignment]
    back: Callable[[Assignment], Assignment]
    #: Whether a source witness's exact value and that of its image stand in the claimed relation.
    relation: Callable[[Exact, Exact], bool] | None = None
    #: `back` as data, which lets an exported instance be decoded later.
    codebook: Codebook | None = None


@dataclass(frozen=True)
class Reduction:
    name: str
    source: type[Problem]
    target: type[Problem]
    kind: Kind
    claim: str
    #: A bound on the target's `encoding_size`, from the source instance.
    size: Callable[[Any], int]
    construct: Callable[..., Reduced]

    def __call__(self, problem: Problem, **options: Any) -> Reduced:
        if not isinstance(problem, self.source):
            raise InputError(f"{self.name} reduces {self.source.title}, but was given {problem!r}.")
        return self.construct(problem, **options)


def reduction(
    name: str, *, source: type[Problem], target: type[Problem], kind: Kind, claim: str, size: Callable[[Any], int]
) -> Callable[[Callable[..., Reduced]], Reduction]:
    """Declare a function from a source instance to a `Reduced` as a reduction."""
    return lambda construct: Reduction(name, source, target, kind, claim, size, construct)
