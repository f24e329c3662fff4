"""Names, ports and paths, which are those of MongoDB's operator and images."""

from __future__ import annotations

from dataclasses import dataclass

from .._core.objects import Ref

KIND = "MongoDBOpsManager"
APPDB, APPLICATION, MONITORING, BACKUP = "appdb", "application", "monitoring", "backup"

REGISTRY = "quay.io/mongodb"
INIT_VERSION = "1.10.1"
USER_ID = 2000

HOME = "/mongodb-ops-manager"
HEAD_DIRECTORY = "/head/"
AGENT_LOGS = "/var/log/mongodb-mms-automation"
HEALTH_FILE = f"{AGENT_LOGS}/healthstatus/agent-health-status.json"
KEYFILE = "/var/lib/mongodb-mms-automation/authentication/keyfile"
CONFIG_FOLDER, CONFIG_FILE = "/var/lib/automation/config", "cluster-config.json"
APPDB_TLS_FOLDER = "/var/lib/mongodb-automation/secrets"
APPLICATION_TLS_FOLDER = "/opt/mongodb/mms/secrets"

MONGOD, AGENT, MONITORING_AGENT = "mongod", "mongodb-agent", "mongodb-agent-monitoring"
SERVER, DAEMON = "mongodb-ops-manager", "mongodb-backup-daemon"
AGENT_USER, APPLICATION_USER = "mms-automation-agent", "mongodb-ops-manager"

# The agent's readiness probe writes the version of the configuration that its process has reached.
GOAL_ANNOTATION = "agent.mongodb.com/version"
# On the pods of the application and the daemons.
VERSION_ANNOTATION = "daytwo.io/version"
# On those too: whether they connect to the database with TLS, and the files that they mount.
USES_TLS_ANNOTATION, FILES_ANNOTATION = "daytwo.io/appdb-tls", "daytwo.io/certificates"
MEMBERS_KUBECONFIG = "mongodb-enterprise-operator-multi-cluster-kubeconfig"
IRSA_ACCOUNT = "mongodb-kubernetes-ops-manager"


@dataclass(frozen=True)
class Names:
    ref: Ref

    def of(self, suffix: str) -> str:
        return f"{self.ref.name}-{suffix}"

    @property
    def appdb(self) -> str:
        return self.of("db")

    @property
    def service(self) -> str:
        return self.of("svc")

    @property
    def config(self) -> str:
        return self.of("db-config")

    @property
    def monitoring_config(self) -> str:
        return self.of("db-monitoring-config")

    @property
    def monitoring_key(self) -> str:
        return self.of("db-monitoring-key")

    @property
    def connection_string(self) -> str:
        return self.of("db-connection-string")

    @property
    def appdb_tls(self) -> str:
        return self.of("db-cert-pem")

    @property
    def application_tls(self) -> str:
        return self.of("cert-pem")

    @property
    def keyfile(self) -> str:
        return self.of("db-keyfile")

    @property
    def agent_password(self) -> str:
        return self.of("db-agent-password")

    @property
    def password(self) -> str:
        return self.of("db-om-password")

    @property
    def encryption_key(self) -> str:
        return self.of("gen-key")

    @property
    def api_key(self) -> str:
        return f"{self.ref.namespace}-{self.of('admin-key')}"

    def stateful_set(self, part: str, index: int | None) -> str:
        suffix = "" if index is None else f"-{index}"
        if part == APPDB:
            return self.appdb + suffix
        return self.ref.name + suffix + ("-backup-daemon" if part == BACKUP else "")
