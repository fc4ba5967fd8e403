"""Where the printed proof of Theorem 2 of Lim and Yuan fails, a counterexample, and the repair."""

from typing import Any

from bayesat.errors import BayesatError
from bayesat.problems.base import Problem
from bayesat.reductions.base import Reduced
from bayesat.reductions.epmajsat_mre import ep_majsat_to_mre
from bayesat.reductions.epmajsat_mre_published import ep_majsat_to_mre_published, printed_denominator, printed_threshold
from bayesat.teaching.arithmetic import Term, number, worked
from bayesat.teaching.blocks import Block, Equation, Paragraph, Section, Table, words
from bayesat.teaching.instances import default_instance
from bayesat.teaching.questions import assignment_text, question
from bayesat.teaching.thresholds import threshold_blocks
from bayesat.teaching.typesetting import notation, prose
from bayesat.teaching.values import Scorer
from bayesat.teaching.views import view_of
from bayesat.teaching.views.base import Notes


def erratum(reduced: Reduced) -> list[Section]:
    """Empty unless the printed reduction is one of the links."""
    for link in reduced.steps or [reduced]:
        if link.reduction is ep_majsat_to_mre_published:
            assert link.source is not None
            own = _is_refuted(link)
            example = link if own else ep_majsat_to_mre_published(default_instance(ep_majsat_to_mre_published))
            return [_failing_step(link), _counterexample(example, own), _repair(example)]
    return []


def _is_refuted(reduced: Reduced) -> bool:
    assert reduced.source is not None
    try:
        return Scorer(reduced.source).answer != Scorer(reduced.target).answer
    except BayesatError:
        return False


def _terms(reduced: Reduced) -> tuple[Any, Any]:
    return Term(reduced.quantities["i"], "i"), Term(reduced.quantities["P(e)"], "P(e)")


def _failing_step(reduced: Reduced) -> Section:
    size, evidence = _terms(reduced)
    posterior: Any = Term(0, "P(y | e)")
    limit: Any = Term(0, "q")
    odds = [
        (posterior / (1 - posterior)).written(symbols=True),
        notation(" > "),
        (limit / (1 - limit)).written(symbols=True),
    ]
    q = 1 / (2 ** (size + 1) * evidence) if evidence.value else None
    blocks: list[Block] = [
        Paragraph(prose("The proof puts q = 1 / (2^(i+1) P(e)), and rewrites GBF(y) > T as a comparison of odds:")),
        Equation(odds),
        Paragraph(prose("From this it concludes P(y | e) > q, and so a majority. That step needs q < 1.")),
        Paragraph(
            prose(
                "For q > 1 the odds on the right are negative, so every explanation beats them, "
                "though no probability exceeds q."
            )
        ),
    ]
    if q is not None:
        outcome = "the step fails on this instance." if q.value > 1 else "the step happens to hold on this instance."
        blocks += [Equation(worked("q", q)), words(f"So {outcome}")]
    return Section("The step that fails", blocks)


def _counterexample(reduced: Reduced, own: bool) -> Section:
    assert reduced.source is not None
    source, target, (size, evidence) = Scorer(reduced.source), Scorer(reduced.target), _terms(reduced)
    blocks: list[Block] = [
        words(
            "This instance is a counterexample."
            if own
            else "The instance above does not show the fault. This one does."
        ),
        *view_of(reduced.source, Notes()).blocks(),
        Paragraph(question(reduced.source)),
        Equation(worked("d", printed_denominator(size, evidence))),
        Equation(worked("T", printed_threshold(size, evidence))),
        _answers(source, target),
        Paragraph(prose(f"The cause: {ep_majsat_to_mre_published.diagnose(reduced.source)}.")),
    ]
    return Section("The counterexample", blocks)


def _repair(example: Reduced) -> Section:
    assert example.source is not None
    repaired = ep_majsat_to_mre(example.source)
    gadget = [
        f"{name} is {meaning}." for name, meaning in repaired.meanings().items() if name not in example.meanings()
    ]
    blocks: list[Block] = [
        Paragraph([f"{ep_majsat_to_mre.name} adds two nodes. ", *prose(" ".join(gadget))]),
        Paragraph(
            ["Then ", *prose(ep_majsat_to_mre.claim), *prose(". This needs no P(e)."), " On the counterexample:"]
        ),
        *threshold_blocks(repaired, None),
    ]
    try:
        blocks.append(_answers(Scorer(example.source), Scorer(repaired.target)))
    except BayesatError as error:
        blocks.append(words(str(error)))
    return Section("The repair", [*blocks, words(f"To step through it: bayesat explain {ep_majsat_to_mre.name}")])


def _answers(*sides: Scorer) -> Table:
    def row(problem: Problem, side: Scorer) -> list[Any]:
        best = assignment_text(side.witness or {}, problem)
        values = [number(side.best or 0)], [number(problem.threshold or 0)]
        return [[problem.kind.upper()], [best], *values, ["yes" if side.answer else "no"]]

    headings = ["problem", "best setting", "value", "threshold", "answer"]
    return Table([[heading] for heading in headings], [row(side.problem, side) for side in sides])
