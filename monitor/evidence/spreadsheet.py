"""A report as CSV, with one figure a row, which suits a pivot table."""

import csv
from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import asdict

from django.http import HttpResponse
from django.utils.http import content_disposition_header

from monitor.evidence.funnel import COLUMNS
from monitor.evidence.report import Report

_ABOUT = ("project", "since", "until", "simulated", "holdout")
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def csv_response(report: Report, *, for_excel: bool = False) -> HttpResponse:
    response = HttpResponse(
        BOM_UTF8 if for_excel else b"",  # Excel needs it to read UTF-8, and scripts trip on it.
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, "evidence.csv")},
    )
    # Where the separator is a semicolon or a tab, only quotes keep a name in one cell.
    writer = csv.writer(response, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(("section", "name", "measure", "value"))
    writer.writerows(map(_escape_formula, row) for row in _rows(report))
    return response


def _rows(report: Report) -> Iterator[tuple[str, str, str, object]]:
    yield from (("report", "", measure, getattr(report, measure)) for measure in _ABOUT)
    yield from (("report", "", "warning", warning) for warning in report.warnings)
    for section, funnels in {"chain": [report.chain], **report.funnels}.items():
        for funnel in funnels:
            yield from ((section, funnel.name, each, getattr(funnel, each)) for each in COLUMNS)
    for section, groups in (("arm", report.arms), ("estimate", report.estimates)):
        for name, figures in asdict(groups).items():
            yield from ((section, name, measure, value) for measure, value in figures.items())


def _escape_formula(cell: object) -> object:
    """Agents name their own hosts and models, and a spreadsheet would run a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell
