"""The advice, on scores made up to a purpose."""

from random import Random

import pytest

from monitor.calibration.figures import Case
from monitor.calibration.judging import Score
from monitor.calibration.report import report_of


def advise(failed, succeeded, budget=0.05, family=lambda number: number, dismissed=()):
    """Each session is a string, with "1" for each candidate that reflects in it."""
    cases = []
    kinds = {"failure": failed, "success": succeeded, "": dismissed}
    for number, (outcome, marks) in enumerate((o, m) for o, kind in kinds.items() for m in kind):
        troubled = outcome == "failure"
        hits = [mark == "1" for mark in marks]
        scores = [Score(hit and troubled, hit and not troubled, 0, 0, 0) for hit in hits]
        cases.append(Case(family(number), outcome, troubled, not troubled, 10, False, scores))
    names = [{"name": f"c{at}", "changes": {}} for at in range(len(cases[0].scores))]
    return report_of(cases, names, budget, {})


def test_a_clear_gain_is_recommended_from_ten_sessions():
    report = advise(["01"] * 5, ["00"] * 5)

    assert (report.advice, report.recommended) == ("change", "c1")
    caught = report.cross_validated.caught
    assert (caught.count, caught.low, caught.high) == (5, pytest.approx(0.5655, abs=1e-3), 1)


def test_a_gain_that_chance_could_explain_is_not():
    report = advise(["01"] * 3 + ["00"] * 7, ["00"] * 10)

    assert (report.advice, report.recommended) == ("keep", None)
    assert "“c1” looks best, but is not clearly better" in report.message


def test_the_budget_decides_between_candidates():
    sessions = ["011"] * 10 + ["001"] * 10, ["001"] * 4 + ["000"] * 36

    assert [advise(*sessions, budget=each).recommended for each in (0.02, 0.2)] == ["c1", "c2"]


def test_thresholds_over_the_budget_give_way_to_quieter_ones():
    report = advise(["11"] * 5 + ["10"], ["10"] * 6 + ["00"] * 4)

    assert report.recommended == "c1"
    assert "caught 5 of 6 troubled sessions (now 6)" in report.message


def test_sessions_that_are_known_only_by_a_dismissal_do_not_use_up_the_budget():
    report = advise(["11"] * 2 + ["10"] * 18, ["00"] * 10, dismissed=["10"] * 6)

    figures = report.current.figures
    assert (str(figures.false_alarms), str(figures.dismissed_again)) == ("0 of 10", "6 of 6")
    assert report.advice == "keep"


def test_dismissals_alone_lead_to_quieter_thresholds_that_catch_no_less():
    assert advise(["111"] * 5 + ["010"] * 9, [], dismissed=["110"] * 6).recommended == "c2"


def test_a_few_successes_do_not_vouch_for_earlier_thresholds():
    assert "It takes 5 successful sessions" in advise(["01"] * 16, ["00"] * 4).message


def test_it_says_when_nothing_meets_the_budget():
    assert "over the budget, at 50%" in advise(["11"] * 4, ["11", "00"] * 2).message


def test_a_candidate_gets_no_credit_for_the_sessions_that_it_was_chosen_on():
    report = advise(["0" + "0" * at + "1" + "0" * (5 - at) for at in range(6)], ["0" * 7] * 6)

    assert report.candidates[1].figures.caught.count == 1
    assert report.cross_validated.caught.count == 0


def test_a_family_is_never_judged_by_what_its_own_members_taught():
    report = advise(["01"] * 20, ["00"] * 10, family=lambda number: max(number, 19))

    assert (report.advice, report.cross_validated.caught.count) == ("keep", 0)
    assert report.candidates[1].figures.caught.low < 0.25


def test_noise_is_seldom_taken_for_a_gain():
    chance = Random(1)

    def sessions(share):
        return ["".join("01"[chance.random() < share] for _ in range(20)) for _ in range(10)]

    changes = [advise(sessions(0.4), sessions(0.03)).advice == "change" for _ in range(100)]
    assert sum(changes) <= 5


@pytest.mark.parametrize(
    ("failed", "succeeded", "missing"), [(["01"] * 9, [], "successful"), ([], ["10"] * 9, "failed")]
)
def test_one_kind_of_outcome_gives_figures_and_no_recommendation(failed, succeeded, missing):
    report = advise(failed, succeeded)

    assert (report.advice, len(report.candidates)) == ("too_little_data", 2)
    assert f"There is no {missing} session" in report.message
