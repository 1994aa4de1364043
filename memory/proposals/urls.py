from django.urls import path

from memory.proposals import views

app_name = "proposals"
urlpatterns = [
    path("", views.inbox, name="index"),
    path("<int:proposal>/", views.decide, name="decide"),
]
