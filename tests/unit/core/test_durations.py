import pytest

from plugins.module_utils._core import durations


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("0", 0), ("90s", 90), ("1h30m", 5400), ("1.5h", 5400), (".5m", 30), ("2.s", 2), ("250ms", 0.25), ("-1m", -60)],
)
def test_a_duration_is_read_as_go_reads_it(text, seconds):
    assert durations.is_duration(text)
    assert durations.seconds(text) == seconds


@pytest.mark.parametrize("text", ["", "5", "h", "7d", "1w", "1mm", "1y", "1h ", "1h 5m", "1.2.3s", "\u0663s", "1H"])
def test_what_go_refuses_is_no_duration(text):
    assert not durations.is_duration(text)
    assert durations.seconds(text) == 0


def test_an_absurd_length_is_very_long_and_no_error():
    assert durations.seconds("9" * 18 + "h") > 1e13
    assert durations.seconds("-" + "9" * 400 + "h") < -1e13
