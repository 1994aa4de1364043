import pytest


@pytest.fixture
def protocol(api):
    """`protocol(**settings)` saves one whose text has the word "tidy"."""
    usual = {"text": "Keep it tidy.", "no_confirmation": True}
    return lambda **settings: api.ok("PUT", "/protocol", usual | settings)
