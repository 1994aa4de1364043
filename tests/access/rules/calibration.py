from tests.access.rules import OPERATOR_TOKENS, OPERATORS, READER_TOKENS, VIEWERS
from tests.monitor.calibration.history import calibrated, store_near_misses

PAGES, API = "/projects/{project}/calibration", "/api/v1/calibrations"
ACTIONS = ("cancel", "apply", "rollback")
RULES = {
    f"GET {PAGES}/": VIEWERS,
    f"GET {PAGES}/{{calibration}}/": VIEWERS,
    f"POST {PAGES}/start/": OPERATORS,
    **{f"POST {PAGES}/{{calibration}}/{action}/": OPERATORS for action in ACTIONS},
    f"GET {API}": READER_TOKENS,
    f"GET {API}/{{calibration}}": READER_TOKENS,
    f"POST {API}": OPERATOR_TOKENS,
    **{f"POST {API}/{{calibration}}/{action}": OPERATOR_TOKENS for action in ACTIONS},
}


def populate(project, agent):
    store_near_misses(project)
    return {"calibration": calibrated(project).pk}
