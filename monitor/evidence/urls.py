from django.urls import path

from monitor.evidence import pages, trial_pages

app_name = "evidence"
urlpatterns = [
    path("", pages.report_page, name="index"),
    path("report.csv", pages.download, {"as_csv": True}, name="csv"),
    path("report.json", pages.download, {"as_csv": False}, name="json"),
    path("trials/<int:trial>/", trial_pages.trial_page, name="trial"),
    path("holdout/", pages.change_holdout, name="holdout"),
    path("sessions/<int:session>/outcome/", pages.mark_outcome, name="outcome"),
]
