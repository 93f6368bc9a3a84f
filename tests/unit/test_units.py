import pytest

from builder.support.units import GIB, parse_duration, parse_size


@pytest.mark.parametrize(
    ("text", "size"),
    [("1.5MB", 1_500_000), ("4g", 4 * GIB), ("4 GiB", 4 * GIB), ("2GB", 2 * 10**9), ("900", 900)],
)
def test_sizes(text, size):
    assert parse_size(text) == size


@pytest.mark.parametrize("text", ["", "0", "-1g", "1.5", "1,5MB", "4 gigs", "1e9", "9" * 40])
def test_what_is_not_a_size(text):
    with pytest.raises(ValueError, match="not a size"):
        parse_size(text)


@pytest.mark.parametrize(("text", "seconds"), [("0.2s", 0.2), ("45 M", 2700), ("1h30m", 5400)])
def test_durations(text, seconds):
    assert parse_duration(text) == seconds


@pytest.mark.parametrize("text", ["", "90", "0s", "-1h", "1d"])
def test_what_is_not_a_duration(text):
    with pytest.raises(ValueError, match="not a duration"):
        parse_duration(text)
