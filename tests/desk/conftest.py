import pytest

from editor_agent.storage.output_folder import OutputFolder
from tests.desk.serving import Served


@pytest.fixture
def outputs(tmp_path):
    return OutputFolder(tmp_path / "output")


@pytest.fixture
def desk(sim):
    served = Served()
    try:
        yield served.start()
    finally:
        served.stop()


@pytest.fixture
def page(browser):
    with browser.new_context(reduced_motion="reduce") as context:
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        assert not errors
