from django.urls import include, path

from monitor.console import (
    accounts,
    costs,
    files,
    fleet,
    logs,
    review,
    search,
    session,
    session_actions,
)
from monitor.console.settings import engine, general, projects, targets, tokens, users

session_pages = [
    path("", session.session_page, name="session"),
    path("charts/", session.charts_page, name="session-charts"),
    path("stretch", session.stretch, name="session-stretch"),
    path("calls/<int:seq>", session.call, name="session-call"),
    path("find", session.find, name="session-find"),
    path("trajectory.jsonl", session.download, name="session-download"),
    path("messages/", session_actions.send_message, name="session-message"),
    path("messages/<int:message>/cancel/", session_actions.cancel_message, name="message-cancel"),
    path(
        "reflections/<int:reflection>/false-alarm/", session_actions.false_alarm, name="false-alarm"
    ),
    path("settings/", session_actions.change_settings, name="session-settings"),
    path("snooze/", session_actions.snooze, name="session-snooze"),
]
project_settings = [
    path("", general.general, name="settings"),
    path("thresholds/", engine.thresholds, name="settings-thresholds"),
    path("wording/", engine.wording, name="settings-wording"),
    path("tokens/", tokens.tokens, name="settings-tokens"),
    path("tokens/<int:token>/revoke/", tokens.revoke, name="token-revoke"),
    path("alerts/", targets.listing, name="settings-targets"),
    path("alerts/<int:target>/", targets.edit, name="target"),
    path("alerts/<int:target>/test/", targets.test, name="target-test"),
    path("alerts/<int:target>/snooze/", targets.snooze, name="target-snooze"),
]
urlpatterns = [
    path("", fleet.fleet, name="fleet"),
    path("review/", review.review, name="review"),
    path("search/", search.search_page, name="search"),
    path("alerts/", logs.alerts, name="alerts"),
    path("costs/", costs.costs, name="costs"),
    path("audit/", logs.audit_log, name="audit"),
    path("sessions/<int:session>/", include(session_pages)),
    path("projects/<int:project>/file/", files.file_page, name="file"),
    path("projects/<int:project>/settings/", include(project_settings)),
    path("admin/projects/", projects.listing, name="admin-projects"),
    path("admin/projects/<int:project>/", projects.edit, name="admin-project"),
    path("admin/users/", users.listing, name="admin-users"),
    path("admin/users/<int:user>/", users.edit, name="admin-user"),
    path("login/", accounts.SignIn.as_view(), name="login"),
    path("login/<str:code>/", accounts.sign_in_link, name="sign-in-link"),
    path("logout/", accounts.SignOut.as_view(), name="logout"),
    path("password/", accounts.password, name="password"),
]
