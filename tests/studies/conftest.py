import pytest

import bayesat
from bayesat.studies import Study


@pytest.fixture
def sprinkler():
    return bayesat.MPE(bayesat.load("sprinkler"), {"WetGrass": "T"})


@pytest.fixture
def no_report(monkeypatch):
    """Plots take seconds, and most tests of a study's folder are not about them."""
    monkeypatch.setattr(Study, "save", lambda study, folder: None)
