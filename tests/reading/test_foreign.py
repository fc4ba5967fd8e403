import numpy as np
import pytest
from hypothesis import given, settings

from bayesat import MPE, InputError, load, save
from bayesat.models.foreign_networks import to_network
from tests.reading.samples import NETWORK, TABLE, assert_same
from tests.strategies import random_markov_network, random_network, rngs

pytest.importorskip("pgmpy")
agrum = pytest.importorskip("pyagrum")


def joint(network):
    graph = network.graph
    return [graph.tables[graph.entries(np.array(states))].prod() for states in np.ndindex(*graph.cardinalities)]


@pytest.mark.parametrize("convert", ["to_pgmpy", "to_pyagrum"])
@settings(max_examples=15)
@given(rngs)
def test_round_trip(convert, rng):
    network = random_network(rng)
    assert_same(to_network(getattr(network, convert)()), network)
    markov = random_markov_network(rng, variables=4)
    found = to_network(getattr(markov, convert)())
    assert (found.names, found.states) == (markov.names, markov.states)
    assert joint(found) == pytest.approx(joint(markov))


def test_each_library_sees_the_entry_that_we_mean():
    assert NETWORK.to_pgmpy().get_cpds("c").get_value(a="f", b="mid", c="y") == TABLE[1][1][0]
    # A pyAgrum table does not keep its model alive.
    model = NETWORK.to_pyagrum()
    assert model.cpt("c")[{"a": "t", "b": "hi", "c": "y"}] == TABLE[0][2][0]


def test_pgmpy_tables_may_order_a_parents_states_differently():
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.models import DiscreteBayesianNetwork

    model = DiscreteBayesianNetwork([(1, 2)])
    model.add_cpds(TabularCPD(1, 2, [[0.4], [0.6]], state_names={1: ["x", "y"]}))
    with pytest.raises(InputError, match="2 has no table"):
        to_network(model)
    model.add_cpds(TabularCPD(2, 2, [[0.1, 0.2], [0.9, 0.8]], [1], [2], state_names={1: ["y", "x"], 2: [True, False]}))
    assert MPE(model).score({1: "x", 2: True}) == pytest.approx(np.log(0.4 * 0.2))


@pytest.mark.parametrize(("suffix", "reader"), [("bif", "BIFReader"), ("xml", "XMLBIFReader")])
def test_pgmpy_reads_what_we_write(suffix, reader, tmp_path):
    from pgmpy import readwrite

    save(NETWORK, path := tmp_path / f"n.{suffix}")
    assert_same(to_network(getattr(readwrite, reader)(str(path)).get_model()), NETWORK)


@pytest.mark.parametrize("suffix", ["bif", "net", "bifxml"])
def test_pyagrum_reads_what_we_write_and_the_reverse(suffix, tmp_path):
    save(NETWORK.to_pyagrum(), path := tmp_path / f"ours.{suffix}")
    assert joint(to_network(agrum.loadBN(str(path)))) == pytest.approx(joint(NETWORK))
    agrum.saveBN(NETWORK.to_pyagrum(), str(path := tmp_path / f"theirs.{suffix}"))
    assert joint(load(path)) == pytest.approx(joint(NETWORK))


@pytest.mark.parametrize(("model", "message"), [("asia", r"bayesat.load\('asia'\)"), ({}, "got dict")])
def test_anything_else_is_refused(model, message):
    with pytest.raises(InputError, match=message):
        MPE(model)
