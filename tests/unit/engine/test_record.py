import pytest

from plugins.module_utils._core.objects import Ref
from plugins.module_utils._engine.record import Record

SETTINGS = {"overrides": {"quay.io/": "mirror.example/"}, "pull_secrets": ["pull"]}


@pytest.mark.parametrize("stored", [SETTINGS, {**SETTINGS, "is_inferred": True}, {"overrides": {}, "pull_secrets": []}])
def test_image_settings_are_stored_as_they_were_read(stored):
    record = Record(Ref("ElasticWeb", "ns", "web"), {"image_settings": stored})
    assert record.image_settings.is_inferred == ("is_inferred" in stored)
    assert record.remember("the settings", image_settings=record.image_settings) == []
