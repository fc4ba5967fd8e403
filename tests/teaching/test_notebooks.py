from pathlib import Path
from xml.etree import ElementTree

import nbformat
import pytest
from nbclient import NotebookClient

import bayesat

EXAMPLES = Path(__file__).parents[2] / "examples"


def shown(name, tmp_path, more=()):
    """Run a notebook, and give the richest form of what each cell shows."""
    notebook = nbformat.read(EXAMPLES / f"{name}.ipynb", 4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in code)
    notebook.cells += [nbformat.v4.new_code_cell(make(code)) for make in more]
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": str(tmp_path)}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert {output.output_type for output in outputs} == {"execute_result"}
    return [out.data.get("text/html") or out.data.get("image/svg+xml") or out.data["text/plain"] for out in outputs]


def test_why_mpe_is_np_hard(tmp_path):
    formula, network, result, witness, impossible, page = shown("why_mpe_is_np_hard", tmp_path)
    assert "<math>" in formula
    assert "<svg" in network
    assert "<td>1/8</td>" in result
    assert witness == "({'a': False, 'b': True, 'c': True}, True)"
    assert "infeasible" in impossible
    assert page.startswith("<iframe")


def test_from_emajsat_to_map_and_mre(tmp_path):
    share, _, probability, published, repaired, map_ = shown("from_emajsat_to_map_and_mre", tmp_path)
    assert "<td>3/4</td>" in share
    assert "<td>3/16</td>" in probability
    assert "refutes" in published
    assert "refutes" not in repaired
    assert "UNSOUND" in map_


def test_the_exercise_is_marked_wrong_until_both_bugs_are_mended(tmp_path):
    count, strict = ("len(problem.formula.variables)", "len(problem.exists)"), ("strict=False", "strict=True")
    attempts = [
        lambda code: f"{code[0].source.replace(*count)}\n{code[1].source}",
        lambda code: f"{code[0].source.replace(*strict)}\n{code[1].source}",
        lambda code: f"{code[0].source.replace(*count).replace(*strict)}\n{code[1].source}",
    ]
    first, _, *later = shown("find_the_bug", tmp_path, attempts)
    assert ["my-reduction: refuted" in mark for mark in (first, *later)] == [True, True, True, False]
    assert "my-reduction: passed" in later[-1]


@pytest.mark.parametrize(
    "show",
    [
        lambda network: network,
        lambda network: bayesat.solve(bayesat.MPE(network), solver="brute-force", top=2),
        lambda network: bayesat.Formula.parse('"<b>" & a'),
    ],
)
def test_names_stay_text_in_a_notebook(show):
    page = ElementTree.fromstring(show(bayesat.Network([bayesat.Node("<b>", "xy", [0.4, 0.6])]))._repr_html_())
    assert "<b>" in "".join(page.itertext())


def test_a_large_network_shows_as_a_summary():
    network = bayesat.Network([bayesat.Node(f"x{n}", "xy", [0.5, 0.5]) for n in range(100)])
    assert "too large to draw" in network._repr_html_()


def test_a_report_shows_its_counterexample():
    sparse = bayesat.EPMajSat('"<b>" & b & c', ["<b>", "b", "c"], 1)
    report = bayesat.verify("ep-majsat-to-mre-published", instances=[sparse])
    text = "".join(ElementTree.fromstring(report._repr_html_()).itertext())
    assert "refuted" in text
    assert report.counterexamples[0].finding in text
