"""Names, ports and paths, which are those of MongoDB's operator and images."""

from __future__ import annotations

from dataclasses import dataclass

from .._core.objects import Ref

KIND = "MongoDBOpsManager"

# The parts of a deployment. Each object has the label of one.
APPDB = "appdb"
APPLICATION = "application"
MONITORING = "monitoring"
BACKUP = "backup"

REGISTRY = "quay.io/mongodb"
INIT_VERSION = "1.10.1"
USER_ID = 2000

HOME = "/mongodb-ops-manager"
HEAD_DIRECTORY = "/head/"
AGENT_LOGS = "/var/log/mongodb-mms-automation"
HEALTH_FILE = f"{AGENT_LOGS}/healthstatus/agent-health-status.json"
KEYFILE = "/var/lib/mongodb-mms-automation/authentication/keyfile"
CONFIG_FOLDER = "/var/lib/automation/config"
CONFIG_FILE = "cluster-config.json"
APPDB_TLS_FOLDER = "/var/lib/mongodb-automation/secrets"
APPLICATION_TLS_FOLDER = "/opt/mongodb/mms/secrets"

# Containers.
MONGOD = "mongod"
AGENT = "mongodb-agent"
MONITORING_AGENT = "mongodb-agent-monitoring"
SERVER = "mongodb-ops-manager"
DAEMON = "mongodb-backup-daemon"

# Users of the application database.
AGENT_USER = "mms-automation-agent"
APPLICATION_USER = "mongodb-ops-manager"

# The agent's readiness probe writes the version of the configuration that its process has reached.
GOAL_ANNOTATION = "agent.mongodb.com/version"
# On the pods of the application and the daemons.
VERSION_ANNOTATION = "daytwo.io/version"
# On those too: whether they connect to the database with TLS, and the files that they mount.
USES_TLS_ANNOTATION = "daytwo.io/appdb-tls"
FILES_ANNOTATION = "daytwo.io/certificates"
# On every pod: the name of its StatefulSet.
STATEFUL_SET_LABEL = "pod-anti-affinity"

MEMBERS_KUBECONFIG = "mongodb-enterprise-operator-multi-cluster-kubeconfig"
IRSA_ACCOUNT = "mongodb-kubernetes-ops-manager"


@dataclass(frozen=True)
class Names:
    """The names of one resource's objects. From `config` to `api_key` they are Secrets."""

    ref: Ref

    def with_suffix(self, suffix: str) -> str:
        return f"{self.ref.name}-{suffix}"

    @property
    def appdb(self) -> str:
        return self.with_suffix("db")

    @property
    def service(self) -> str:
        return self.with_suffix("svc")

    @property
    def external_service(self) -> str:
        return self.with_suffix("svc-ext")

    @property
    def service_account(self) -> str:
        return self.with_suffix("app")

    @property
    def config(self) -> str:
        return self.with_suffix("db-config")

    @property
    def monitoring_config(self) -> str:
        return self.with_suffix("db-monitoring-config")

    @property
    def monitoring_key(self) -> str:
        return self.with_suffix("db-monitoring-key")

    @property
    def connection_string(self) -> str:
        return self.with_suffix("db-connection-string")

    @property
    def appdb_tls(self) -> str:
        return self.with_suffix("db-cert-pem")

    @property
    def application_tls(self) -> str:
        return self.with_suffix("cert-pem")

    @property
    def keyfile(self) -> str:
        return self.with_suffix("db-keyfile")

    @property
    def agent_password(self) -> str:
        return self.with_suffix("db-agent-password")

    @property
    def password(self) -> str:
        return self.with_suffix("db-om-password")

    @property
    def encryption_key(self) -> str:
        return self.with_suffix("gen-key")

    @property
    def api_key(self) -> str:
        return f"{self.ref.namespace}-{self.with_suffix('admin-key')}"

    def stateful_set(self, part: str, index: int | None) -> str:
        """Returns the name of a part's StatefulSet. `index` is its cluster's, or None in a single cluster."""
        suffix = "" if index is None else f"-{index}"
        if part == APPDB:
            return self.appdb + suffix
        if part == BACKUP:
            return self.ref.name + suffix + "-backup-daemon"
        return self.ref.name + suffix
