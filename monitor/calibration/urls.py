from django.urls import path

from monitor.calibration import pages

app_name = "calibration"
urlpatterns = [
    path("", pages.show, name="index"),
    path("start/", pages.start, name="start"),
    path("<int:calibration>/", pages.show, name="detail"),
    path("<int:calibration>/cancel/", pages.cancel, name="cancel"),
    path("<int:calibration>/apply/", pages.apply, name="apply"),
    path("<int:calibration>/rollback/", pages.roll_back, name="rollback"),
]
