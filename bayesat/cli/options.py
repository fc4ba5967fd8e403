"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

ProblemKind = Annotated[
    str,
    Argument(
        metavar="PROBLEM",
        help="mpe, marginal-map, mre, evidence, sat, count, majsat, e-majsat, ep-majsat, maxsat or ilp.",
    ),
]
Input = Annotated[
    str,
    Argument(
        metavar="INPUT", help='A file, - for standard input, a name such as asia, or text such as "(a | b) & ~c".'
    ),
]
Evidence = Annotated[list[str] | None, Option("--evidence", "-e", metavar="NAME=STATE", help="An observation.")]
EvidenceFile = Annotated[Path | None, Option(metavar="FILE", help="Observations as UAI .evid, JSON or CSV.")]
Query = Annotated[str | None, Option(metavar="A,B", help="The variables that marginal MAP maximises.")]
QueryFile = Annotated[Path | None, Option(metavar="FILE", help="The query variables, as a UAI .query file.")]
Targets = Annotated[str | None, Option(metavar="A,B", help="The variables that an MRE may set.")]
Exists = Annotated[str | None, Option(metavar="A,B", help="The existential variables of a majority problem.")]
Size = Annotated[int | None, Option(metavar="I", help="How many variables an MRE or EP-MAJSAT witness sets.")]
Threshold = Annotated[str | None, Option(metavar="T", help="Also decide whether the value passes T, such as 3/2.")]
TimeLimit = Annotated[float | None, Option(metavar="S", help="Stop after this many seconds.")]
Evaluations = Annotated[int | None, Option(metavar="N", help="Stop after scoring this many assignments.")]
Seed = Annotated[int, Option(metavar="N", help="The random seed.")]
Threads = Annotated[int | None, Option(metavar="N", help="Use at most this many cores (default: all).")]
Memory = Annotated[float, Option(metavar="GB", help="Keep peak memory under this.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
