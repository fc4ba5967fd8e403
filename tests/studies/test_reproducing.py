from itertools import product

import pytest
from hypothesis import given, settings

import bayesat
from bayesat.solvers import oracle
from bayesat.studies.generators import sample_evidence
from bayesat.studies.papers.ant_mpe import winner
from bayesat.studies.papers.condensing import condensed
from bayesat.studies.papers.mre import abnormal_cases
from tests.strategies import random_network, rngs
from tests.studies import solvers


def tables(outcome):
    return [{row["label"]: row for row in table["rows"]} for table in outcome.json["tables"]]


def test_ant_mpe_quick(cli):
    _, total, by_budget, by_skewness, _, real = tables(cli("reproduce", "ant-mpe", "--quick", "--json"))
    for source, instances in (("ours", 36), ("paper", 2592)):
        assert sum(total["wins"][source]) == instances
        for table in (by_budget, by_skewness):
            assert [*map(sum, zip(*(row[source] for row in table.values()), strict=True))] == total["wins"][source]
    for name in ("hailfinder", "insurance", "pigs", "water"):
        assert real[name]["ours"][2] == pytest.approx(real[name]["paper"][2], rel=2e-3, abs=0)
    assert real["cpcs54"]["ours"] == "needs --data"


def test_mre_quick(cli):
    sizes, accuracy, efficiency, _ = tables(cli("reproduce", "mre", "--quick", "--json"))
    for name in ("Alarm", "Hepar", "Insurance"):
        assert sizes[name]["ours"][:2] == sizes[name]["paper"][:2]
        for table, start in product((accuracy, efficiency), (0, 1)):
            forward, backward, exhaustive = table[name]["ours"][start::2]
            assert 0 < forward <= min(backward, exhaustive) <= 1
    assert accuracy["Carpo"]["ours"] == "needs --data"


def test_the_earlier_of_equal_answers_wins(sprinkler):
    def late(problem, budget, seed):
        yield from (solvers.SECOND, solvers.BEST)

    def early(problem, budget, seed):
        yield from (solvers.BEST, solvers.SECOND, solvers.SECOND)

    study = bayesat.compare(sprinkler, [late, early, solvers.second], workers=0, proof_time=0)
    assert winner(study, study.contests[0]).solver == "early"


def test_cases_are_distinct_and_abnormal():
    cases = abnormal_cases(bayesat.load("asia"), ["lung"], 200, 0)
    assert sorted((case["xray"], case["dysp"]) for case in cases) == [("no", "yes"), ("yes", "no"), ("yes", "yes")]


@settings(max_examples=25)
@given(rngs)
def test_condensing_keeps_every_gbf(rng):
    network = random_network(rng)
    targets = rng.sample(network.names, 2)
    [case] = sample_evidence(network, 0.4, seed=rng.randrange(100), spare=targets)
    [small], whole = condensed(network, targets, [case]), bayesat.MRE(network, case, targets)
    for states in product(*([None, *network.states[network.index(name)]] for name in targets)):
        if explanation := {name: state for name, state in zip(targets, states, strict=True) if state}:
            expected, found = oracle.value(whole, explanation), small.score(explanation)
            assert found is None if expected is None else found == pytest.approx(float(expected))
