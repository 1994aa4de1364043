import pytest

from memory.text import fold, overlap, stem, words


def test_folding_ignores_case_width_and_spacing():
    assert fold(" Ｒｕｎ\n THE  Straße ") == fold("run the strasse")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Run test_all, twice!", ["run", "test_all", "twice"]),
        ("Запусти ТЕСТЫ", ["запусти", "тесты"]),
        ("运行pytest测试集", ["运行", "pytest", "测试", "试集"]),
        ("猫", ["猫"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("?!", []),
    ],
)
def test_words_are_found_in_any_script(text, expected):
    assert words(text) == expected


def test_overlap_is_the_share_of_words_in_common():
    assert overlap({"a", "b"}, {"b", "c"}) == 1 / 3
    assert overlap(set(), set()) == 0


@pytest.mark.parametrize("forms", ["run running runner", "library libraries", "тест тесты тестами"])
def test_the_forms_of_a_word_share_a_stem(forms):
    assert len(set(map(stem, forms.split()))) == 1
