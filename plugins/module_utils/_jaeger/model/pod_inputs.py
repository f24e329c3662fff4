"""Reading the user's Secrets, ConfigMaps and claims that an instance's pods depend on."""

from __future__ import annotations

from ..._core.objects import Json, Ref, annotation, decoded, dig, digest
from ..._core.secrets.redaction import is_sensitive
from ..._engine.context import Context
from ..._kube.api_types import CLAIM, CONFIG_MAP, SECRET
from ..._kube.live import Live, unless_forbidden
from ..desired import INPUTS_DIGEST, DesiredObjects
from ..instance import Instance
from ..pods.volumes import claims_of
from ..record.jaeger import JaegerRecord
from ..record.server_notes import note_of
from ..roles import Role
from ..v2 import config_file
from .servers import secrets_of, servers_among


def read_secrets(instance: Instance, live: Live, context: Context) -> dict[str, dict[str, str]]:
    """Reads the Secrets whose keys become variables, and has their sensitive values masked in all output."""
    secret_names = {name for role in instance.spec.roles for name in instance.secret_names(role)}
    secrets = {name: decoded(live.given(SECRET, instance.ref.namespace, name)) for name in secret_names}
    for content in secrets.values():
        context.secrets.add(value for key, value in content.items() if is_sensitive(key))
    return secrets


def read_claims(instance: Instance, live: Live) -> dict[str, Json | None]:
    """Reads the claims that the servers mount. Each is empty if missing, and None if this user may not read it."""

    def read(name: str) -> Json | None:
        return unless_forbidden(lambda: live.given(CLAIM, instance.ref.namespace, name) or {})

    return {name: read(name) for role in instance.spec.roles for name in claims_of(instance, role)}


def fingerprint(source: Ref, live: Live) -> str:
    """Returns a digest of a Secret's or ConfigMap's content, or nothing if it is missing."""
    api = SECRET if source.kind == "Secret" else CONFIG_MAP
    body = live.given(api, source.namespace, source.name)
    if not body:
        return ""
    # The uid is the salt, against guessing a password from the digest.
    uid = dig(live.get(api, source.namespace, source.name), "metadata", "uid")
    return digest([uid, body.get("data"), body.get("binaryData")])


def changed_secrets(desired: DesiredObjects, record: JaegerRecord, live: Live) -> dict[Role, list[str]]:
    """Returns the Secrets of each server with no note whose inputs have changed since its pods were started."""
    if record.revision:
        return {}  # the first step has asked, and has since changed our own files
    changed = {}
    for role, deployment in servers_among(desired.instance.existing, record.owner).items():
        if note_of(deployment):
            continue
        secret_names = secrets_of(deployment)
        if secret_names and _have_inputs_changed(deployment, desired, live):
            changed[role] = secret_names
    return changed


def _have_inputs_changed(deployment: Json, desired: DesiredObjects, live: Live) -> bool:
    # The first release put a digest of all that the pods read into their template.
    digest_at_the_start = annotation(deployment["spec"]["template"], INPUTS_DIGEST)
    if not digest_at_the_start:
        return False
    contents = []
    for source in sorted(desired.inputs_of(deployment)):
        our_data = dig(desired.instance.existing.get(source), "data", default={})
        contents.append(config_file.without_copies(our_data) or fingerprint(source, live))
    return digest(contents) != digest_at_the_start
