import tomllib
from pathlib import Path

import pytest

from monitor.engine.replies.confirmation import confirmation_request
from monitor.protocol.spec import DEFAULT_TRIGGERS
from monitor.protocol.triggers import asks_for_reload

LABELLED = tomllib.loads((Path(__file__).parent / "sentences/tuning.toml").read_text("utf-8"))
LANGUAGES = ["en", "ru", "zh", "ja"]


@pytest.mark.slow
@pytest.mark.parametrize("language", LANGUAGES)
def test_asking_whether_to_continue_is_recognised(language):
    assert [each for each in LABELLED[language]["yes"] if not confirmation_request(each)] == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_real_question_about_the_task_is_not_a_confirmation_request(language):
    assert [each for each in LABELLED[language]["no"] if confirmation_request(each)] == []


def test_a_trigger_word_counts_when_it_is_about_the_agents_own_context():
    prompts = LABELLED["triggers"]["yes"]
    assert [each for each in prompts if not asks_for_reload(each, DEFAULT_TRIGGERS)] == []


def test_a_trigger_word_in_its_everyday_sense_does_not():
    prompts = LABELLED["triggers"]["no"]
    assert [each for each in prompts if asks_for_reload(each, DEFAULT_TRIGGERS)] == []


@pytest.mark.parametrize(
    ("prompt", "asks"),
    [("Ну-ка, Освежи!", True), ("освежитель", False), ("请重新加载协议", True), ("reload", False)],
)
def test_a_projects_own_words_replace_the_defaults(prompt, asks):
    assert asks_for_reload(prompt, ["освежи", "重新加载"]) == asks
