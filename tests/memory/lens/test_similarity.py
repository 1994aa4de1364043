import pytest

from memory.lens.rules.similarity import ComparableText, Relation, opposites

LONG = (
    "When a schema migration fails halfway, restore last night's snapshot on the {} cluster, "
    "replay the queued jobs and compare row counts"
)
SAME = [
    ("Always run the tests before committing", "always run tests before you commit!"),
    ("Run the tests before committing", "Before committing, run the full tests"),
    ("Never push to main", "Don't push to main"),
    (
        "Check the logs before restarting a service",
        "Check the logs carefully before restarting the service",
    ),
    ("Read the whole migration before applying it", "Read the entire migration before applying it"),
    ("Всегда запускай тесты перед коммитом", "Запускайте тесты перед каждым коммитом"),
    ("提交前总是运行测试", "提交前一定要运行测试"),
    ("コミットの前に必ずテストを実行する", "コミットの前にテストを実行してください"),
    ("Verify the backup prior to editing the schema", "Check the backup before changing a schema"),
    ("Always run the tests before committing", "Always run the tests before committing code"),
    ("🚀", "🚀"),
]
OPPOSITE = [
    ("Always rebase before merging", "Never rebase before merging"),
    ("Always squash", "Never squash"),
    ("Always use mocks in tests", "Avoid mocks in tests"),
    ("Do mock the database in unit tests", "Don’t mock the database in unit tests"),
    ("Prefer tabs over spaces", "Prefer spaces over tabs"),
    ("Use tabs, not spaces", "Use spaces, not tabs"),
    ("Run the linter before the unit tests", "Run the linter after the unit tests"),
    (
        "Enable the query cache in the staging cluster",
        "Disable the query cache in the staging cluster",
    ),
    ("Never use mocks, always use fakes", "Always use mocks, never use fakes"),
    ("Squash your commits and never rebase", "Never squash your commits and rebase"),
    ("Merge main into the release branch", "Merge the release branch into main"),
    ("Force push to shared branches", "Refuse to force push to shared branches"),
    ("Turn the query cache on in staging", "Turn the query cache off in staging"),
    ("Always skip the slow tests", "Never skip the slow tests"),
    ("Always commit without signing", "Never commit without signing"),
    ("Всегда используй моки в тестах", "Никогда не используй моки в тестах"),
    ("总是在测试中使用模拟对象", "永远不要在测试中使用模拟对象"),
    ("必ずテストでモックを使用する", "決してテストでモックを使用しない"),
    ("常にモックを使う", "決してモックを使わない"),
]
UNRELATED = [
    ("Set the request timeout to 30 seconds", "Set the request timeout to 60 seconds"),
    ("Push with --force on your own branch", "Push with --force-with-lease on your own branch"),
    ("Write the new parser module in C++", "Write the new parser module in C#"),
    ("Run migrations on staging before a release", "Run migrations on production before a release"),
    ("Always install packages with uv", "Never install packages with pip"),
    ("Read the diff", "Read the logs"),
    (LONG.format("staging"), LONG.format("production")),
    (LONG.format("main"), LONG.format("main") + ", then page the billing team lead at home"),
    ("Use ruff for linting and black for layout", "Use black for linting and ruff for layout"),
    ("Run the linter before the tests", "Before the linter, run the tests"),
    ("Deploy when the checks do not pass", "Do not deploy when the checks pass"),
    ("Mock the database in unit tests", "Mocking the database in unit tests is a mistake"),
    ("Copy the fixtures to staging", "Copy the fixtures from staging"),
    ("Scale the workers up at night", "Scale the workers down at night"),
    ("Restart the worker after a deploy", "Only restart the worker after a deploy"),
    ("🚀", "🐛"),
]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [(*pair, Relation.SAME) for pair in SAME]
    + [(*pair, Relation.OPPOSITE) for pair in OPPOSITE]
    + [(*pair, Relation.UNRELATED) for pair in UNRELATED],
)
def test_two_texts_are_related_in_the_same_way_from_either_side(first, second, expected):
    assert ComparableText(first).relation(ComparableText(second)) is expected
    assert ComparableText(second).relation(ComparableText(first)) is expected


def test_the_indexed_search_finds_the_opposites_that_comparing_every_pair_does():
    texts = dict(enumerate(text for pair in SAME + OPPOSITE + UNRELATED for text in pair))
    comparables = {index: ComparableText(text) for index, text in texts.items()}
    every = {
        (a, b)
        for a in texts
        for b in range(a)
        if comparables[a].relation(comparables[b]) is Relation.OPPOSITE
    }
    assert set(opposites(texts, set(texts))) == every
