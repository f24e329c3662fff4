"""The specs of object stores, their users and bucket claims."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, Literal

from ...._core.errors import did_you_mean
from ...._core.objects import Json
from ...._core.spec import Finding, Section, ignored, option, refused, retired
from ..cluster import SecretKey
from ..health_check import ProbeSetting
from .daemons import Daemons
from .pools import NAME, NEEDS_REPLICAS, Pool, size_findings

SERVING_CERTIFICATE = "service.beta.openshift.io/serving-cert-secret-name"
_VOLUME_SOURCES = ("configMap", "emptyDir", "hostPath", "persistentVolumeClaim", "projected", "secret")
_POOLS = ("metadataPool", "dataPool")
_HOST_NAME = r"^[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?$"
_NO_KEYSTONE = "Keystone is not set up for the gateways; give its options in gateway.rgwConfig"
NO_MASK = "a user may read, write and delete; remove it, and run radosgw-admin user modify --op-mask"
_CAPABILITIES = (
    *("accounts", "amz-cache", "bilog", "bucket", "buckets", "datalog", "info", "mdlog", "metadata", "oidc-provider"),
    *("ratelimit", "roles", "usage", "user", "user-policy", "userInfoWithoutKeys", "users", "zone"),
)
_BUCKET_NAME = re.compile(r"[a-z0-9][-a-z0-9.]{1,61}[a-z0-9]")
# Leaves room for a dash and ten digits.
_LONGEST_PREFIX = 52


class GatewayService(Section):
    labels: dict[str, str] = option(default=dict)
    annotations: dict[str, str] = option(f"`{SERVING_CERTIFICATE}` stands in for `sslCertificateRef`.", default=dict)


class ExtraMount(Section):
    sub_path: str = option("Under `/var/rgw`.", pattern=r"^[^:]+$")
    volume_source: Json = option("As in a pod's `volumes`.")

    def findings(self) -> Iterator[Finding]:
        if ".." in self.sub_path.split("/"):
            yield Finding(("subPath",), "must not contain '..'")
        if len(self.volume_source) != 1 or not self.volume_source.keys() <= set(_VOLUME_SOURCES):
            yield Finding(("volumeSource",), f"must be one of {', '.join(_VOLUME_SOURCES)}")


class Gateway(Daemons):
    port: int = option("For HTTP.", default=0, ge=0, le=65535)
    secure_port: int = option("For HTTPS.", default=0, ge=0, le=65535)
    ssl_certificate_ref: str = option("A Secret with `tls.crt` and `tls.key`, or with both in `cert`.", default="")
    instances: int = option(default=1, ge=0)
    host_network: bool | None = option("Overrides the cluster's `network`.", default=None)
    service: GatewayService = option(default=GatewayService)
    rgw_config: dict[str, str] = option("Options for these gateways. A change restarts them.", default=dict)
    rgw_command_flags: dict[str, str] = option("The same.", default=dict)
    rgw_config_from_secret: dict[str, SecretKey] = option("The same.", default=dict)
    additional_volume_mounts: tuple[ExtraMount, ...] = option("Files that those options name.", default=())
    ca_bundle_ref: Any = ignored("the gateways trust only the authorities in their image")
    external_rgw_endpoints: Any = refused("external gateways are not implemented", instead_of=_POOLS)
    dashboard_enabled: Any = ignored("run ceph dashboard set-rgw-credentials")
    disable_multisite_sync_traffic: Any = ignored("multisite is not implemented")
    ops_log_sidecar: Any = ignored("no sidecar runs")
    read_affinity: Any = ignored("reads go to the primary OSD")
    type: Any = retired("Rook 1.5", upstream_default="s3")
    all_nodes: Any = retired("Rook 1.4", "instances says how many run")

    admission = {"needs a port or a securePort": "self.?port.orValue(0) + self.?securePort.orValue(0) > 0"}

    @property
    def certificate(self) -> str:
        """The name of the Secret to serve HTTPS with; empty if it is not served."""
        if not self.secure_port:
            return ""
        return self.ssl_certificate_ref or self.service.annotations.get(SERVING_CERTIFICATE, "")

    def findings(self) -> Iterator[Finding]:
        yield from super().findings()
        if not (self.port or self.secure_port):
            yield Finding(("port",), "is required, unless there is a securePort")
        elif self.external_rgw_endpoints:  # refused already, and the rest would only distract from that
            return
        elif not (self.port or self.certificate):
            yield Finding(("securePort",), "needs a certificate: name its Secret in sslCertificateRef")
        elif self.secure_port and not self.certificate:
            yield Finding(("securePort",), "has no effect without sslCertificateRef: only HTTP is served", fatal=False)
        elif self.ssl_certificate_ref and not self.secure_port:
            yield Finding(("sslCertificateRef",), "has no effect without securePort: only HTTP is served", fatal=False)
        if not self.instances:
            yield Finding(("instances",), "0 runs no gateway, where Rook would run one", fatal=False)


class GatewayProbes(Section):
    startup_probe: ProbeSetting | None = None
    readiness_probe: ProbeSetting | None = None
    liveness_probe: Any = retired("Rook 1.10", "a busy gateway is not restarted")
    bucket: Any = retired("Rook 1.10", "no test bucket is written")
    rgw: Any = retired("Rook 1.4")


class AdvertisedEndpoint(Section):
    dns_name: str = option(pattern=_HOST_NAME)
    port: int = option(ge=1, le=65535)
    use_tls: bool = False


class Hosting(Section):
    advertise_endpoint: AdvertisedEndpoint | None = option(
        "What users and claims are told, in place of the Service.", default=None
    )
    dns_names: tuple[str, ...] = option(
        "For buckets as subdomains. Any other host name is then taken for a bucket's.", default=()
    )

    def findings(self) -> Iterator[Finding]:
        for index, name in enumerate(self.dns_names):
            if not re.fullmatch(_HOST_NAME, name):
                yield Finding(("dnsNames", index), "must be a host name in lower case, with no wildcard")


class S3(Section):
    enabled: bool | None = option("The older way to leave `s3` out of `enableAPIs`.", default=None)
    auth_use_keystone: Any = refused(_NO_KEYSTONE)


class Swift(Section):
    account_in_url: bool | None = None
    url_prefix: str = option("`/` leaves no room for S3.", default="")
    versioning_enabled: bool | None = None


class Protocols(Section):
    enable_apis: tuple[
        Literal["s3", "s3website", "swift", "swift_auth", "admin", "sts", "iam", "notifications"], ...
    ] = option("Default: all.", default=(), alias="enableAPIs")
    s3: S3 = option(default=S3)
    swift: Swift = option(default=Swift)


class ObjectStoreSpec(Section):
    metadata_pool: Pool
    data_pool: Pool
    gateway: Gateway
    preserve_pools_on_delete: bool = option("`delete` only stops its gateways.", default=False)
    health_check: GatewayProbes = option(default=GatewayProbes)
    hosting: Hosting = option(default=Hosting)
    protocols: Protocols = option(default=Protocols)
    allow_users_in_namespaces: tuple[str, ...] = option(
        "Other namespaces whose CephObjectStoreUsers it serves, or `*`.", default=()
    )
    zone: Any = refused("multisite is not implemented", instead_of=_POOLS)
    shared_pools: Any = refused(
        "shared pools are not implemented; give the store its own metadataPool and dataPool", instead_of=_POOLS
    )
    security: Any = refused(
        "key servers and TLS settings are not set up for the gateways; give their options in gateway.rgwConfig",
        upstream_default={"keyRotation": {"schedule": "@weekly"}},
    )
    auth: Any = refused(_NO_KEYSTONE)
    default_realm: Any = ignored("name the realm in radosgw-admin commands")
    host_network: Any = retired("Rook 1.9", "write gateway.hostNetwork")

    once_ignored = ("allowUsersInNamespaces",)

    def findings(self) -> Iterator[Finding]:
        if self.metadata_pool.is_erasure_coded:
            yield Finding(("metadataPool",), NEEDS_REPLICAS)


class UserQuotas(Section):
    max_buckets: int | None = None
    max_objects: int | None = None
    max_size: str | int | None = None

    def findings(self) -> Iterator[Finding]:
        return size_findings("maxSize", self.max_size)


class ObjectUserSpec(Section):
    store: str = option(pattern=NAME)
    display_name: str = option("Default: the resource's name.", default="")
    quotas: UserQuotas = option(default=UserQuotas)
    capabilities: dict[str, Literal["*", "read", "write", "read, write"]] = option(
        "Administrative rights.", default=dict
    )
    cluster_namespace: str | None = option(
        "The store's namespace, if it is another. See `allowUsersInNamespaces`.",
        default=None,
        pattern=r"^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$",
    )
    keys: Any = refused("given keys are not implemented; remove it, and take the gateway's from the user's Secret")
    account_ref: Any = refused("accounts are not implemented")
    op_mask: Any = refused(NO_MASK, upstream_default=["read", "write", "delete"])

    def findings(self) -> Iterator[Finding]:
        for name in self.capabilities.keys() - set(_CAPABILITIES):
            yield Finding(("capabilities", name), f"unknown field{did_you_mean(name, _CAPABILITIES)}")


class BucketConfig(Section):
    max_objects: str | None = option("The quota of the claim's user.", default=None)
    max_size: str | None = option("The same.", default=None)
    bucket_max_objects: str | None = option("The same, since that user has one bucket. The lower holds.", default=None)
    bucket_max_size: str | None = option("The same.", default=None)
    bucket_policy: Any = refused("no policy is put on the bucket; remove it, and set it through S3")
    bucket_lifecycle: Any = ignored("nothing expires until you set it through S3")
    bucket_owner: Any = refused("each claim gets its own user; remove it, or make the bucket through S3")

    def findings(self) -> Iterator[Finding]:
        for name, amount in self.as_json().items():
            yield from size_findings(name, amount)


class BucketClaimSpec(Section):
    storage_class_name: str = option("Its parameters `objectStoreName` and `objectStoreNamespace` name the store.")
    bucket_name: str = ""
    generate_bucket_name: str = option("The start of a name to make up.", default="")
    additional_config: BucketConfig = option(default=BucketConfig)
    object_bucket_name: Any = ignored("no ObjectBucket is created")
    ssl: Any = retired("Rook 1.3", "the store decides whether it serves HTTPS")
    versioned: Any = retired("Rook 1.3", "turn versioning on through S3")
    canned_bucket_acl: Any = retired("Rook 1.3", "the bucket is private")

    @property
    def prefix(self) -> str:
        """The start of a generated bucket name."""
        return self.generate_bucket_name[:_LONGEST_PREFIX]

    def findings(self) -> Iterator[Finding]:
        if not (self.bucket_name or self.prefix):
            text = "or generateBucketName is required; claims on a StorageClass's existing bucket are not implemented"
            yield Finding(("bucketName",), text)
        elif not _BUCKET_NAME.fullmatch(self.bucket_name or f"{self.prefix}-0123456789"):
            field = "bucketName" if self.bucket_name else "generateBucketName"
            yield Finding((field,), "must make a bucket's name: 3 to 63 lower-case letters, digits, '-' and '.'")
