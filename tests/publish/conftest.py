import pytest

from editor_agent.storage.shelf import Shelf


@pytest.fixture
def shelf(tmp_path):
    return Shelf(tmp_path / "output")


@pytest.fixture
def site(tmp_path):
    return tmp_path / "site"
