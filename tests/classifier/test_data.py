import pytest

from inquest.hooks.classifier.lexicon import data, words_of
from tools.classifier import rebuild, roles, training
from tools.classifier.examples import own_examples


@pytest.mark.parametrize("script", roles.SCRIPTS)
def test_the_shipped_index_is_made_from_the_word_lists(script):
    assert data(f"roles/{script}").splitlines() == roles.index_text(script).splitlines()


@pytest.mark.parametrize("question", rebuild.QUESTIONS)
def test_the_shipped_weights_are_made_from_the_examples(question):
    rebuilt = training.train(own_examples(), question, training.rules(question))
    rows = map(str.split, data(f"weights/{question}").splitlines())
    shipped = {feature: int(weight) for weight, *features in rows for feature in features}
    # Another platform's exp() may round a weight the other way.
    gaps = [abs(rebuilt.get(feature, 0) - shipped.get(feature, 0)) for feature in {*rebuilt, *shipped}]
    assert max(gaps) <= training.SMALLEST


@pytest.mark.parametrize("language", sorted(path.stem for path in roles.FOLDER.iterdir()))
def test_every_listed_phrase_can_be_matched(language):
    phrases = [phrase.rstrip("*") for phrase in roles.word_list(language)]
    assert [phrase for phrase in phrases if "".join(words_of(phrase)) != phrase.replace(" ", "")] == []


def test_no_example_is_given_twice():
    examples = own_examples()
    assert len({(example.language, example.text) for example in examples}) == len(examples)
