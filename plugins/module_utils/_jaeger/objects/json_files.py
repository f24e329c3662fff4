"""The two JSON files that servers read from ConfigMaps: the sampling strategies, and the configuration of the UI."""

from __future__ import annotations

import json
from typing import NamedTuple

from ..._core.objects import Json, dig, merged
from ..._kube.api_types import CONFIG_MAP
from .. import names
from ..instance import Instance
from ..pods.extras import Extras, config_volume
from ..pods.volumes import has_user_mount
from ..roles import Role
from ..spec.options import as_options
from ..storage.dependencies import runs_spark


class _File(NamedTuple):
    # Its key in the ConfigMap. The file is called <key>.json.
    key: str
    folder: str
    # The option that tells a server where it is.
    option: str


_SAMPLING = _File("sampling", "/etc/jaeger/sampling", "sampling.strategies-file")
_UI = _File("ui", "/etc/config", "query.ui-config")
_LOG_OUT = {"label": "Log Out", "url": "/oauth/sign_in", "anchorTarget": "_self"}


def config_maps(instance: Instance) -> list[Json]:
    bodies = []
    for file, content in ((_SAMPLING, _sampling_content(instance)), (_UI, _ui_content(instance))):
        if content:
            bodies.append(_config_map(instance, file, content))
    return bodies


def sampling_extras(instance: Instance, role: Role) -> Extras:
    return _mount(instance, role, _SAMPLING) if _sampling_content(instance) else Extras()


def ui_extras(instance: Instance, role: Role) -> Extras:
    return _mount(instance, role, _UI) if _ui_content(instance) else Extras()


def _sampling_content(instance: Instance) -> Json:
    """Returns the sampling strategies, or nothing if the user points the collector to another file."""
    for role, settings in instance.user_settings.items():
        if role.collects and _SAMPLING.option in settings:
            return {}
    return instance.spec.sampling.options or {"default_strategy": {"type": "probabilistic", "param": 1}}


def _ui_content(instance: Instance) -> Json:
    """Returns the configuration of the UI, or nothing if it needs none or the user points it to another file."""
    spec = instance.spec
    if not instance.reader:
        return {}
    settings = instance.user_settings[instance.reader]
    if _UI.option in settings:
        return {}

    defaults: Json = {}
    if spec.storage.kind != "memory" and not runs_spark(instance):
        defaults["dependencies"] = {"menuEnabled": False}
    if settings.is_on(f"{spec.storage.prefix}-archive.enabled"):
        defaults["archiveEnabled"] = True
    content = merged(defaults, spec.ui.options)

    menu = content.get("menu", [])
    if _needs_log_out_link(instance, menu):
        content["menu"] = [*menu, _LOG_OUT]
    return content


def _needs_log_out_link(instance: Instance, menu: object) -> bool:
    has_login = instance.has_proxy and instance.publishes_its_ui
    if not has_login or instance.spec.ingress.openshift.skip_logout:
        return False
    return isinstance(menu, list) and all(dig(entry, "url") != _LOG_OUT["url"] for entry in menu)


def _config_map_name(instance: Instance, file: _File) -> str:
    return f"{instance.ref.name}-{file.key}-configuration"


def _config_map(instance: Instance, file: _File, content: Json) -> Json:
    text = json.dumps(content, indent=2, sort_keys=True, ensure_ascii=False) + "\n"
    name = _config_map_name(instance, file)
    component = f"{file.key}-configuration"
    return names.new_object(CONFIG_MAP, instance.ref, names.INSTANCE_PART, name, component, data={file.key: text})


def _mount(instance: Instance, role: Role, file: _File) -> Extras:
    folder = file.folder
    if has_user_mount(instance, role, folder):
        folder = f"/etc/jaeger-{file.key}"
    file_name = f"{file.key}.json"
    volume = config_volume(f"{file.key}-configuration", _config_map_name(instance, file), file.key, file_name)
    return Extras(as_options({file.option: f"{folder}/{file_name}"}), folders={folder: volume})
