"""The operator's settings."""

import pytest

from launcher import runtime, settings
from plugins.module_utils._core.errors import InvalidInput


def test_a_flag_wins_over_the_environment_and_that_over_the_file(tmp_path):
    (file := tmp_path / "config.yaml").write_bytes(b"\xef\xbb\xbflog-level: error\r\nkinds: [Jaeger]\r\n")

    def level(*flags, **environment):
        return settings.read_settings([f"--config={file}", *flags], environment)["log-level"]

    assert level() == "error"
    assert level(LOG_LEVEL="DEBUG") == level(**{"LOG-LEVEL": "debug"}) == "debug"
    assert level("--log-level=info", LOG_LEVEL="debug") == "info"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("log_level: debug", "log_level is unknown"),
        ("heal-period: 1m", "heal-period: must be a whole number"),
        ("variables: {wait_ready: true}", "wait_ready is unknown"),
        ("variables: {jaeger_move: migrate}", "must be keep or upgrade"),
        ("operator-name: mine", "must begin with daytwo-"),
        ("- a", "must be mappings"),
        ("kinds: Jeager", "Jeager is unknown"),
    ],
)
def test_a_bad_setting_is_named(text, complaint, tmp_path):
    (file := tmp_path / "config.yaml").write_text(text)
    with pytest.raises(InvalidInput, match=complaint):
        runtime.watches(settings.read_settings([f"--config={file}"], {})["kinds"])


def test_jaeger_brings_its_sweep():
    assert [each["kind"] for each in runtime.watches(["Jaeger"])] == ["Jaeger", "SidecarSweep"]
