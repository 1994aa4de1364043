"""Keeps facts in step with instruction files: those on the project's branch, or ones sent in."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping

from django.db.models import Q
from msgspec.structs import replace

from memory.changelog import Author
from memory.facts import audit as auditing
from memory.facts.audit import judging
from memory.facts.checking.anchors import AnchorKind
from memory.facts.checking.deadline import Deadline, OutOfTimeError
from memory.facts.checking.verdicts import Claim, Status
from memory.facts.editing.retracting import carry_out, reinstate
from memory.facts.editing.writing import Draft, fact_store
from memory.facts.history.changes import changing
from memory.facts.models import Cause, Fact, FactSettings, InstructionFile, StaleLine
from memory.facts.prose.wording import key_of
from memory.facts.repository import Repository
from memory.facts.transfer.markdown import Statement, statements
from memory.facts.transfer.report import Line, Report
from memory.facts.verification.following import alone, mirror_fetch, repository_follow
from memory.facts.verification.verifying import VERIFIER, facts_verify
from memory.text.cleaning import clean
from monitor.accounts import audit
from monitor.cleaning.redaction import redact
from monitor.cleaning.values import clean_text, clean_value, storable
from monitor.lib.errors import CognetiError
from monitor.lib.instructions import line_marks
from monitor.models import Project

MAX_STATEMENTS = 5000
MAX_FILE_LENGTH = 1_000_000
_AUDIT_LOCK = 0x61756474
_HEAD_SECONDS = 30

Stated = list[tuple[str, Fact]]  # Each with its file and line.


def notes_import(
    *, project: Project, files: Mapping[str, str | bytes] | None, author: Author
) -> Report:
    """With no `files`, it follows those on the project's branch, now."""
    report = Report()
    if files is None:
        with alone(_AUDIT_LOCK, project, wait=True):
            stated = _follow(project, report)
        if not (names := [*project.instruction_files.values_list("path", flat=True)]):
            raise CognetiError("The project's branch has no CLAUDE.md, AGENTS.md or the like.")
    else:
        names, texts = [*files], {name: _text_of(name, each) for name, each in files.items()}
        with changing(project):
            stated = _state(project, texts, author, report)
            if not author.is_agent:  # An agent's retractions have a quota.
                _drop(project, _from_any_of(names) & Q(files=None), stated)
    audit.record(author.actor, "imported facts from", ", ".join(names), project=project)
    report.conclude(project, stated)
    if files is None:  # A rule or a command can be stale too, and is no fact.
        known = {line.origin for line in report.stale}
        lines = StaleLine.objects.filter(file__project=project).select_related("file")
        report.stale += (
            Line(origin=str(line), text=line.text, why=line.reason)
            for line in lines.order_by("pk")
            if str(line) not in known and not _is_wrapped_in(line, report.stale)
        )
    return report


def _is_wrapped_in(line: StaleLine, facts: list[Line]) -> bool:
    """Whether it only goes on with a sentence that began on an earlier line."""
    return any(
        each.origin.startswith(f"{line.file}:") and line.text in each.text[1:] for each in facts
    )


def facts_follow(project: Project) -> None:
    """Does now, with no worker, all that one would. A fault is noted in the facts' settings."""
    if project.repo:
        mirror_fetch(project, wait=True)
        repository_follow(project, wait=True, seconds=3600)
    instructions_follow(project, wait=True)


def instructions_follow(project: Project, *, wait: bool = False) -> None:
    """Reads the files again if the branch has moved."""
    with alone(_AUDIT_LOCK, project, wait) as ours:
        known = FactSettings.of(project)
        if not ours:
            return
        if not project.repo and project.instruction_files.exists():
            _store(project, "", auditing.Audit({}, []), Report())
        elif project.repo and known.head not in ("", known.audited):
            try:
                facts_verify(project, [*{fact for _, fact in _follow(project, Report())}])
            except CognetiError as error:
                with changing(project):  # What was stale at an earlier commit may be so no more.
                    StaleLine.objects.filter(file__project=project).delete()
                    _note(project, known.head, clean_text(str(error)))


def _follow(project: Project, report: Report) -> Stated:
    repository = Repository(project)
    try:
        head = repository.head(Deadline(_HEAD_SECONDS))
        return _store(project, head, auditing.audit_commit(repository.git.folder, head), report)
    except OutOfTimeError as error:
        raise CognetiError("The repository did not answer in time.") from error


def _store(project: Project, head: str, found: auditing.Audit, report: Report) -> Stated:
    with changing(project):
        files = project.instruction_files
        theirs = _from_any_of({*files.values_list("path", flat=True), *found.files})
        files.all().delete()
        rows = {path: _file_create(project, path, found) for path in found.files}
        texts = {path: file.text for path, file in found.files.items()}
        stated = _state(project, texts, Author(VERIFIER), report)
        for path, row in rows.items():
            row.facts.set(fact for origin, fact in stated if origin.rpartition(":")[0] == path)
        _drop(project, theirs, stated)
        _note(project, head)
    return stated


def _note(project: Project, head: str, error: str = "") -> None:
    seen = {"audited": head, "audit_error": error}
    FactSettings.objects.update_or_create(project=project, defaults=seen)


def _file_create(project: Project, path: str, found: auditing.Audit) -> InstructionFile:
    file, claims = found.files[path], [each for each in found.claims if each.file == path]
    counts = Counter(claim.status for claim in claims)
    row = project.instruction_files.create(
        path=path,
        text=redact(storable(file.text)),
        hosts=sorted(file.hosts),
        hosts_at_start=sorted(file.hosts_at_start),
        line_marks=sorted(line_marks(f"{file.text}\n{file.history}")),
        holding=counts[judging.Status.HOLDS],
        unchecked=counts[judging.Status.UNCHECKED],
    )
    StaleLine.objects.bulk_create(
        StaleLine(
            file=row,
            number=claim.line,
            text=clean_text(claim.text),
            reason=clean_text(claim.reason),
            gone=[clean_value(each._asdict()) for each in claim.gone],
        )
        for claim in claims
        if claim.gone
    )
    return row


def _state(project: Project, texts: Mapping[str, str], author: Author, report: Report) -> Stated:
    found = [(name, each) for name, text in texts.items() for each in statements(text)]
    if len(found) > MAX_STATEMENTS:
        raise CognetiError(f"The files hold more than the limit of {MAX_STATEMENTS:,} claims.")
    stale = [*StaleLine.objects.filter(file__project=project)]
    known = {fact.key: fact for fact in project.facts.select_related("retraction").defer("search")}
    stated: Stated = []
    placed = set[int]()
    for name, statement in found:
        origin = f"{name}:{statement.line}"
        try:
            fact = known.get(key := key_of(clean(statement.text, "text")))
            report.added, report.merged = report.added + (not fact), report.merged + bool(fact)
        except CognetiError as error:
            report.skipped.append(Line(origin=origin, text="", why=str(error)))
            continue
        if not fact:
            draft = Draft(statement.text, section=statement.section, origin=origin)
            fact = known[key] = fact_store(project=project, draft=draft, author=author).fact
        if fact.pk not in placed and not (author.is_agent and fact.files.exists()):
            claim = replace(fact.claim, stale=_why_stale(statement, stale))
            _place(fact, origin, _with_paths_audited(claim) if author.actor == VERIFIER else claim)
            placed.add(fact.pk)
        stated.append((origin, fact))
    return stated


def _why_stale(statement: Statement, lines: Iterable[StaleLine]) -> str:
    """A line may hold several sentences, of which only one names what is gone."""
    about = (
        line.reason
        for line in lines
        if line.text in statement.source
        and any(gone["name"].lower() in statement.text.lower() for gone in line.gone)
    )
    return next(about, "")


def _with_paths_audited(claim: Claim) -> Claim:
    """Only the audit can tell a path that is gone from one that is generated, or a user's own."""
    anchors = [
        replace(a, weak=True) if a.guessed and (a.scope or a.kind == AnchorKind.FILE) else a
        for a in claim.anchors
    ]
    return replace(claim, anchors=anchors)


def _place(fact: Fact, origin: str, claim: Claim) -> None:
    if fact.retraction and fact.retraction.actor == VERIFIER:
        reinstate(fact, f"{clean_text(origin)} says it again.", Author(VERIFIER))
    origin = fact.origin and clean_text(origin)[-600:]  # One that an agent wrote stays its own.
    if (fact.origin, fact.claim) == (origin, claim):
        return
    if fact.claim != claim:
        fact.claim = claim
        fact.revision, fact.commit = fact.revision + 1, ""
        if fact.status == Status.VERIFIED:
            fact.status = Status.ACTIVE
    fact.origin = origin
    fact.save(update_fields=["origin", "stored_claim", "revision", "commit", "status"])


def _from_any_of(files: Collection[str]) -> Q:
    return Q(*(Q(origin__startswith=f"{storable(name)}:") for name in files), pk=0, _connector=Q.OR)


def _drop(project: Project, theirs: Q, stated: Stated) -> None:
    """A fact goes with its line. It stays on record only if something else rests on it."""
    gone = project.facts.unretracted().filter(theirs).exclude(pk__in=[f.pk for _, f in stated])
    gone.filter(exposures=None, dependents=None, supersedes=None).delete()
    for fact in gone:
        reason = f"{fact.origin.rpartition(':')[0]} no longer states it."
        carry_out(fact, Cause.SUPERSEDED, Author(VERIFIER), reason=reason)


def _text_of(name: str, content: str | bytes) -> str:
    if len(content) > MAX_FILE_LENGTH:
        raise CognetiError(f"{name[:200]} is larger than the limit of 1 MB.")
    try:
        return content if isinstance(content, str) else content.decode()
    except UnicodeError as error:
        raise CognetiError(f"{name[:200]} is not UTF-8 text.") from error
