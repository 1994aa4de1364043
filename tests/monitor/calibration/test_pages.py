from playwright.sync_api import expect

from tests.monitor.calibration.history import store_near_misses


def test_an_operator_calibrates_applies_and_rolls_back(visit, project, operator):
    store_near_misses(project)
    page = visit(operator, f"/projects/{project.pk}/calibration/")

    page.get_by_role("button", name="Calibrate").click()
    expect(page.locator("#trade-off .legend")).to_contain_text("Recommended")
    expect(page.locator(".advice")).to_contain_text("retry_limit: 3 → 2 Identical failures")
    page.get_by_role("button", name="Apply the recommendation").click()
    expect(page.get_by_text("Applied: retry_limit=2")).to_be_visible()
    page.get_by_role("button", name="Roll back").click()
    expect(page.get_by_text("The earlier thresholds are in force again.")).to_be_visible()
