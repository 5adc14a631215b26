import pytest

from tests.blog.sites import Site


@pytest.fixture
def site(sim):
    return Site(sim)
