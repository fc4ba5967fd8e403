"""Turns the solvers that a study names into entrants: grids spelled out, options checked, code fingerprinted."""

import pickle
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from inspect import signature
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import bayesat
from bayesat.errors import InputError
from bayesat.plugins import is_plugin, split_plugin
from bayesat.solvers.catalogue import find_solver, solvers_for
from bayesat.solvers.choice import Choice, choose
from bayesat.studies.instances import distinct
from bayesat.studies.records import Entrant, Limits, digest

Solver = str | Callable[..., Any] | Choice
Solvers = Solver | Iterable[Solver] | Mapping[str, Solver]

#: The time limit of each solver in the default line-up, and that of an exact solver that the user named.
QUICK_SECONDS = 1.0
NAMED_EXACT_SECONDS = 60.0
#: Brute force joins the default line-up where it has at most 2 to this power assignments to go through.
MOST_BRUTE_FORCE_BITS = 12


class Recipe(NamedTuple):
    """How a process, perhaps on another machine, gets hold of a solver."""

    #: A catalogue name or "file.py:function", with options; or a pickled function.
    solver: str | bytes
    #: The user's files that it needs, by their paths within the solver's folder.
    sources: tuple[tuple[str, bytes], ...] = ()
    #: The folder that those files were read from.
    home: str = ""
    built_in: bool = False

    def unpack(self, spare: Path | None = None) -> Any:
        """What `solve` takes. The files are copied to `spare` where they are missing here, or have been edited."""
        home = Path(self.home)
        if spare is not None and not all(_holds(home / name, source) for name, source in self.sources):
            home = spare
            for name, source in self.sources:
                (home / name).parent.mkdir(parents=True, exist_ok=True)
                (home / name).write_bytes(source)
        if self.sources and spare is not None:
            _prefer(home, [name for name, _ in self.sources])
        if isinstance(self.solver, bytes):
            return pickle.loads(self.solver)
        return self.solver if self.built_in else str(home / self.solver)


def enter(solvers: Solvers, kind: str) -> list[tuple[Entrant, Recipe]]:
    if isinstance(solvers, Mapping):
        given = [(str(label), solver) for label, solver in solvers.items()]
    else:
        alone = isinstance(solvers, str | Choice) or not isinstance(solvers, Iterable)
        given = [("", solver) for solver in ([solvers] if alone else solvers)]  # type: ignore[union-attr,misc]
    entered = []
    for label, solver in given:
        points: list[Any] = grid(solver) if isinstance(solver, str) else [solver]
        for point in points:
            entrant, recipe = _entrant(point, kind)
            own_label = label if len(points) == 1 else label and f"{label} ({entrant.label})"
            entered.append((entrant._replace(label=own_label or entrant.label), recipe))
    if not entered:
        raise InputError("There are no solvers to compare: name some, or pass None for all of them.")
    entered = list(dict(entered).items())
    labels = distinct(entrant.label for entrant, _ in entered)
    return [(entrant._replace(label=label), recipe) for label, (entrant, recipe) in zip(labels, entered, strict=True)]


def line_up(kind: str, bits: float, proof_seconds: float) -> list[tuple[Entrant, Recipe]]:
    """Every solver for a kind of problem, the exact ones first, under limits that keep the comparison quick."""
    rows = sorted(solvers_for(kind).values(), key=lambda row: not row.exact)
    specs = []
    for row in rows:
        if row.name == "brute-force" and bits > MOST_BRUTE_FORCE_BITS and len(rows) > 1:
            continue
        start = None if row.exact or kind != "mre" else signature(row.function).parameters.get("start")
        # Lim and Yuan compare each forward search from both of its starts.
        specs.append(f"{row.name}:start=empty,pivots" if start and start.default == "empty" else row.name)
    entered = []
    for entrant, recipe in enter(specs, kind):
        seconds = max(proof_seconds, QUICK_SECONDS) if entrant.label == "auto" else QUICK_SECONDS
        entered.append((entrant._replace(default=entrant.default._replace(seconds=seconds)), recipe))
    return entered


def grid(spec: str) -> list[str]:
    """A solver for each combination of the options' values.

    >>> grid("ant:alpha=0,1,beta=5")
    ['ant:alpha=0,beta=5', 'ant:alpha=1,beta=5']
    """
    name, colon, rest = spec.rpartition(":")
    if not colon or "=" not in rest.partition(",")[0]:
        return [spec]
    options: list[list[str]] = []
    for item in filter(None, map(str.strip, rest.split(","))):
        if "=" in item:
            options.append([item])
        else:
            options[-1].append(f"{options[-1][0].partition('=')[0]}={item}")
    return [f"{name}:{','.join(point)}" for point in product(*options)]


@cache
def code_key() -> str:
    """A fingerprint of the code that bayesat's own solvers run."""
    root = Path(bayesat.__file__).parent
    layers = ("solvers", "reductions", "encoders", "problems", "inference", "models")
    files = sorted(file.relative_to(root).as_posix() for layer in layers for file in (root / layer).rglob("*.py"))
    return digest(*((root / file).read_bytes().replace(b"\r", b"") for file in files))


def _entrant(solver: Solver, kind: str) -> tuple[Entrant, Recipe]:
    if not isinstance(solver, str | Choice) and not callable(solver):
        raise InputError(f"A solver is a name or a function, but got {type(solver).__name__}.")
    choice = solver if isinstance(solver, Choice) else choose(solver, kind, {})
    default, label = Limits(evaluations=choice.default_evaluations), choice.label
    if isinstance(solver, str) and not is_plugin(solver):
        exact = find_solver(label.partition(":")[0], kind).exact
        limits = Limits(NAMED_EXACT_SECONDS) if exact else default
        return Entrant(label, digest(label, code_key()), exact, limits), Recipe(solver, built_in=True)
    if isinstance(solver, str):
        path, rest = split_plugin(solver)
        recipe = Recipe(f"{path.name}:{rest}", ((path.name, path.read_bytes()), *_neighbours(path)), _home(path))
    else:
        recipe = _pickled(solver)
        if isinstance(solver, partial):
            options = ",".join(f"{name}={value}" for name, value in solver.keywords.items())
            label = f"{getattr(solver.func, '__name__', label)}:{options}".rstrip(":")
    return Entrant(label, digest(recipe.solver, recipe.sources), False, default), recipe


def _pickled(solver: Any) -> Recipe:
    """A user's function travels by value, so that its fingerprint covers its code and a cluster needs no copy."""
    import cloudpickle

    function = solver.func if isinstance(solver, partial) else solver
    module = sys.modules.get(getattr(function, "__module__", ""))
    file = Path(getattr(module, "__file__", None) or "")
    own = module is not None and file.is_file() and module.__name__.partition(".")[0] != "bayesat"
    if own:
        cloudpickle.register_pickle_by_value(module)
    try:
        return Recipe(cloudpickle.dumps(solver), _neighbours(file) if own else (), _home(file))
    except Exception as error:
        raise InputError(
            f"The solver {getattr(function, '__name__', '')} cannot be sent to a worker process ({error}): "
            'put it in a file, and name it as "file.py:function".'
        ) from None
    finally:
        if own:
            cloudpickle.unregister_pickle_by_value(module)


def _home(path: Path) -> str:
    return str(path.absolute().parent)


def _holds(path: Path, source: bytes) -> bool:
    return path.is_file() and path.read_bytes() == source


def _prefer(home: Path, files: list[str]) -> None:
    """Make these files the ones that their names import: two versions of a solver may each have a helpers.py."""
    sys.path.insert(0, str(home))
    for file in files:
        name = file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        loaded = getattr(sys.modules.get(name), "__file__", None)
        if loaded and Path(loaded) != home / file:
            del sys.modules[name]


def _neighbours(path: Path) -> tuple[tuple[str, bytes], ...]:
    """The files beside a script that it imports, directly or not."""
    from modulefinder import ModuleFinder

    folder = path.resolve().parent
    finder = ModuleFinder([str(folder)], excludes=["bayesat"])
    try:
        finder.run_script(str(path.resolve()))
    except (SyntaxError, ImportError, AttributeError):
        # modulefinder stops at relative imports and at folders without __init__.py, so any file may be needed.
        files = set(folder.glob("*.py")) | set(folder.glob("*/*.py"))
    else:
        files = {Path(file) for module in finder.modules.values() if (file := getattr(module, "__file__", None))}
    files.discard(path.resolve())
    return tuple((file.relative_to(folder).as_posix(), file.read_bytes()) for file in sorted(files))
