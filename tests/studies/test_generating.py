import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bayesat
from bayesat.formats.problems import load_cases
from bayesat.solvers import oracle
from bayesat.studies.generators import forward_samples, random_formula, random_network, sample_evidence
from bayesat.studies.measures import skewness
from tests import strategies


@pytest.mark.parametrize(("states", "skew"), [(2, 0), (2, 0.1), (2, 0.9), (4, 0.5), (3, 1)])
def test_networks_have_the_skewness_and_density_asked_for(states, skew):
    network = random_network(400, 1.5, states, skew, seed=1)
    network.check_rows()
    assert skewness(network) == pytest.approx(skew, abs=0.03)
    assert np.mean([len(network.parents(name)) for name in network.names]) == pytest.approx(1.5, abs=0.1)


@pytest.mark.parametrize(("name", "published"), [("alarm", 0.84), ("hailfinder", 0.50), ("insurance", 0.70)])
def test_skewness_is_the_papers(cli, name, published):
    assert round(cli("show", name, "--json").json["skewness"], 2) == published


def test_show(cli):
    figures = cli("show", "asia", "--json").json
    assert [figures[name] for name in ("variables", "arcs", "width", "leaves", "zeros")] == [8, 8, 2, 2, 4]
    assert "lung, tub" in cli("show", "asia").out or "tub, lung" in cli("show", "asia").out
    assert cli("show", "(a | b) & ~c", "--json").json == {"model": "formula", "variables": 3, "clauses": 2}


def test_forward_samples_follow_the_network():
    network = bayesat.load("sprinkler")
    wet = network.index("WetGrass")
    share = np.mean(forward_samples(network, 40_000)[:, wet] == network.state_index(wet, "T"))
    assert share == pytest.approx(0.6471, abs=0.01)


@given(strategies.rngs, st.integers(0, 100))
def test_sampled_evidence_is_possible(rng, seed):
    network = strategies.random_network(rng)
    for case in sample_evidence(network, 1.0, 3, seed):
        assert oracle.value(bayesat.MPE(network), case) > 0


def test_formulas_are_seeded_k_cnf():
    clauses = random_formula(10, 40, 4, seed=3).clauses
    assert len(clauses) == 40 and {len(set(map(abs, clause))) for clause in clauses} == {4}
    assert clauses == random_formula(10, 40, 4, seed=3).clauses != random_formula(10, 40, 4, seed=4).clauses


@pytest.mark.parametrize(
    ("kind", "arguments"),
    [
        ("mpe", ["network", "--nodes", 6, "--observe", "50%"]),
        ("count", ["formula", "--variables", 6, "--clauses", 5]),
        ("maxsat", ["formula", "--variables", 6, "--weights", 9]),
    ],
)
def test_a_generated_folder_is_a_study(cli, tmp_path, kind, arguments):
    assert cli("generate", *arguments, "--count", 3, "-o", tmp_path / "set").code == 0
    outcome = cli("compare", kind, tmp_path / "set", "-s", "brute-force", "--json")
    files = [path for path in sorted((tmp_path / "set").iterdir()) if path.suffix != ".evid"]
    assert len({path.read_text() for path in files}) == 3
    alone = [bayesat.solve(load_cases(kind, path)[0].problem, "brute-force").value for path in files]
    assert [row["reference"] for row in outcome.json["instances"]] == alone
    assert ("Using the evidence" in outcome.err) == (kind == "mpe")


@pytest.mark.parametrize("suffix", ["csv", "json", "evid"])
@pytest.mark.parametrize("count", [1, 4])
def test_evidence_files_read_back(cli, tmp_path, suffix, count):
    path = tmp_path / f"cases.{suffix}"
    assert cli("generate", "evidence", "asia", "--observe", "25%", "--count", count, "-o", path).code == 0
    read = [case.problem.evidence for case in load_cases("mpe", "asia", evidence_file=path)]
    assert read == sample_evidence(bayesat.load("asia"), 0.25, count)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["network", "--skewness", 2], "from 0 to 1"),
        (["network", "--nodes", 100, "--parents", 60], "limit"),
        (["network", "--clauses", 5], "--clauses"),
        (["network", "--count", 2], "folder"),
        (["network", "--format", "cnf"], ".uai"),
        (["formula", "--variables", 2], "3 of 2"),
        (["evidence"], "Name a network"),
        (["evidence", "asia", "--observe", "dysb"], "dysp"),
    ],
)
def test_bad_requests(cli, arguments, words):
    outcome = cli("generate", *arguments)
    assert outcome.code == 2 and words in outcome.err
