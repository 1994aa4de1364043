from django.urls import path

from monitor.operations import views

app_name = "operations"
urlpatterns = [
    path("metrics", views.metrics, name="metrics"),
    path("status/", views.status_page, name="status"),
    path("sessions/<int:session>/delete/", views.delete_session, name="delete-session"),
    path("projects/<int:project>/delete/", views.delete_project, name="delete-project"),
]
