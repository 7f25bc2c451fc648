from collections import Counter

from fuzz.generate.choices import Choices, seeded_choices


class Zeros(Choices):
    def below(self, count):
        return 0


def draws(seed, index):
    choices = seeded_choices(seed, index)
    return [choices.below(1000) for _ in range(8)]


def test_zero_is_the_first_alternative_of_every_kind_of_choice():
    zeros = Zeros()
    assert (zeros.chance(100), zeros.between(3, 9), zeros.pick("abc"), zeros.weighted([1, 50])) == (
        False,
        3,
        "a",
        0,
    )


def test_seed_and_index_each_change_the_choices():
    assert draws(1, 23) == draws(1, 23)
    assert len({tuple(draws(*key)) for key in ((1, 23), (12, 3), (1, 24), (2, 23), (-1, 23))}) == 5


def test_choices_follow_their_weights():
    choices = seeded_choices(0, 0)
    counts = Counter(choices.weighted([0, 3, 0, 1]) for _ in range(4000))
    assert set(counts) == {1, 3}
    assert 2850 < counts[1] < 3150
    assert 900 < sum(choices.chance(25) for _ in range(4000)) < 1100
    assert not any(choices.chance(0) for _ in range(4000))
