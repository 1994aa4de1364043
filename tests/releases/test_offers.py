from pathlib import Path

import pytest

from tests.releases import offers

RELEASES = sorted(Path(__file__).parent.glob("*/offers.txt"))
ROUTE = {"POST /a", "POST /a takes body object", "POST /a gives 200.id integer"}


@pytest.mark.parametrize("path", RELEASES, ids=lambda path: path.parent.name)
def test_all_that_a_release_offered_is_still_offered(path):
    assert offers.breaks(set(path.read_text().splitlines()), offers.current()) == set()


@pytest.mark.parametrize(
    ("now", "broken"),
    [
        (ROUTE - {"POST /a gives 200.id integer"}, {"POST /a gives 200.id integer"}),
        (ROUTE | {"POST /a needs body.text"}, {"POST /a needs body.text"}),
        (ROUTE | {"POST /a needs limit"}, {"POST /a needs limit"}),
        (ROUTE | {"POST /a takes body.more object", "POST /a needs body.more.text"}, set()),
        (ROUTE | {"POST /b", "POST /b needs limit"}, set()),
    ],
)
def test_only_a_lost_offer_or_a_new_demand_is_a_break(now, broken):
    assert offers.breaks(ROUTE, now) == broken
