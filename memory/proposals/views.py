from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from memory.changelog import Author
from memory.proposals.inbox import proposal_decide, tip_withdraw
from memory.proposals.models import Proposal
from monitor.console.forms import outcome
from monitor.console.guards import UserRequest, query_number, requires
from monitor.lib.paging import paginate
from monitor.models import Project, Role

PAGE_SIZE = 25
EXAMPLES = 10


@requires(Role.VIEWER)
def inbox(request: UserRequest, project: Project) -> HttpResponse:
    page = paginate(project.proposals.in_inbox_order(), query_number(request, "page"), PAGE_SIZE)
    keys = {key for each in page.items for key, _ in each.examples[:EXAMPLES]}
    sessions = {
        each.key: each
        for each in project.sessions.filter(key__in=keys).only("key", "title", "project")
    }
    cards = [
        (each, [(sessions.get(key), seen) for key, seen in each.examples[:EXAMPLES]])
        for each in page.items
    ]
    return render(request, "proposals/inbox.html", {"page": page, "cards": cards})


@requires(Role.OPERATOR)
@require_POST
def decide(request: UserRequest, project: Project, proposal: int) -> HttpResponse:
    found = get_object_or_404(Proposal, project=project, pk=proposal)
    if request.POST.get("action") == "withdraw" and found.is_standing_tip:
        with outcome(request, "Withdrawn."):
            tip_withdraw(tip=found, by=Author(request.user))
        return redirect("proposals:index", project.pk)
    accept, text = request.POST.get("action") == "accept", request.POST.get("text", "")
    with outcome(request, "Accepted." if accept else "Dismissed."):
        proposal_decide(proposal=found, accept=accept, text=text, by=Author(request.user))
    return redirect("proposals:index", project.pk)
