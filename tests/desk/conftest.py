import pytest

from editor_agent.storage.shelf import Shelf
from tests.desk.serving import Served


@pytest.fixture
def shelf(tmp_path):
    return Shelf(tmp_path / "output")


@pytest.fixture
def desk(sim):
    served = Served()
    try:
        yield served.start()
    finally:
        served.stop()
