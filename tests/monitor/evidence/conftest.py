import pytest


@pytest.fixture
def hold_out(api):
    return lambda share: api.ok("PATCH", "/project", {"holdout": share})
