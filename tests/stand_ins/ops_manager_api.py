"""Stands in for Ops Manager's public API, as its reference describes it. `data` is everything that it stores."""

import re
import secrets
import uuid
from urllib.parse import unquote

MASK = "<redacted>"
COMMON = {
    "id",
    "uri",
    "ssl",
    "labels",
    "assignmentEnabled",
    "encryptedCredentials",
    "loadFactor",
    "maxCapacityGB",
    "writeConcern",
}
S3_REQUIRED = {
    "s3BucketName",
    "s3BucketEndpoint",
    "s3MaxConnections",
    "acceptedTos",
    "sseEnabled",
    "pathStyleAccessEnabled",
}
S3_OPTIONAL = {
    "s3AuthMethod",
    "awsAccessKey",
    "awsSecretKey",
    "disableProxyS3",
    "s3RegionOverride",
    "customCertificates",
    "objectLockEnabled",
}
DAEMON_FIELDS = {
    *("id", "machine", "labels", "configured", "assignmentEnabled", "backupJobsEnabled", "resourceUsageEnabled"),
    *("garbageCollectionEnabled", "restoreQueryableJobsEnabled", "numWorkers", "headDiskType"),
}
HOST_FIELDS = {"hostname", "port", "username", "password", "authMechanismName", "sslEnabled"}
STORES = "/admin/backup/((?:oplog|snapshot)/(?:mongo|s3)Configs|snapshot/fileSystemConfigs)"
ROUTES = []


class Error(Exception):
    def __init__(self, status, code, detail=""):
        self.status, self.body = status, {"error": status, "errorCode": code, "detail": detail, "reason": code}


def route(method, pattern):
    return lambda handler: ROUTES.append((method, re.compile(pattern), handler))


def check(body, required, allowed):
    if missing := required - body.keys():
        raise Error(400, "MISSING_ATTRIBUTE", f"The required attribute {min(missing)} was not specified.")
    if unknown := body.keys() - required - allowed:
        raise Error(400, "INVALID_ATTRIBUTE", f"Invalid attribute {min(unknown)} specified.")


def found(items, key, code):
    if key not in items:
        raise Error(404, code, f"{key} was not found.")
    return items[key]


def empty():
    return {"users": [], "keys": {}, "groups": {}, "stores": {}, "daemons": {}, "started": []}


class Api:
    def __init__(self, data, query, body, can_connect, page_limit):
        self.data, self.query, self.body, self.can_connect, self.page_limit = data, query, body, can_connect, page_limit

    def answer(self, method, path):
        for verb, pattern, handler in ROUTES:
            if verb == method and (match := pattern.fullmatch(path)):
                return handler(self, *map(unquote, match.groups()))
        raise Error(404, "RESOURCE_NOT_FOUND", f"Cannot find resource {path}.")

    def page(self, items):
        size, number = int(self.query.get("itemsPerPage", 100)), int(self.query.get("pageNum", 1))
        if size > 500 or number < 1:
            raise Error(400, "INVALID_QUERY_PARAMETER")
        size = min(size, self.page_limit)
        links = [{"rel": "next"}] if number * size < len(items) else []
        return {"results": items[(number - 1) * size : number * size], "totalCount": len(items), "links": links}

    def group(self, group):
        return found(self.data["groups"], group, "GROUP_NOT_FOUND")

    def named_groups(self):
        return [each for each in self.data["groups"].values() if each["name"].startswith(self.query.get("name", ""))]

    def stores(self, kind):
        return self.data["stores"].setdefault(kind, {})

    def keep_store(self, kind, store):
        is_s3 = "s3" in kind
        check(store, {"id", "uri"} | (S3_REQUIRED if is_s3 else set()), COMMON | (S3_OPTIONAL if is_s3 else set()))
        has_keys = all(store.get(key, MASK) != MASK for key in ("awsAccessKey", "awsSecretKey"))
        if is_s3 and not (store["acceptedTos"] and has_keys == (store.get("s3AuthMethod", "KEYS") == "KEYS")):
            raise Error(409, "BACKUP_S3_VALIDATION_FAILED", f"The keys {store.get('awsSecretKey')} are not valid.")
        if MASK in store["uri"] or not self.can_connect(store["uri"]):
            raise Error(409, "BACKUP_MONGO_CONNECTION_FAILED", f"Cannot connect to {store['uri']}.")
        self.stores(kind)[store["id"]] = {
            **store,
            "usedSize": self.stores(kind).get(store["id"], {}).get("usedSize", 0),
        }
        return shown(store)


def shown(store):
    hidden = {key: MASK for key in ("awsAccessKey", "awsSecretKey") if key in store}
    uri = {"uri": re.sub("//.*@", f"//{MASK}@", store["uri"])} if "uri" in store else {}
    return {**store, **hidden, **uri, "links": []}


@route("POST", "/unauth/users")
def add_user(api):
    check(api.body, {"username", "password", "firstName", "lastName"}, {"emailAddress"})
    if not all(re.search(pattern, api.body["password"]) for pattern in (".{8}", "[A-Za-z]", r"\d", r"[^A-Za-z\d]")):
        raise Error(400, "WEAK_PASSWORD", "Passwords need 8 characters, with a letter, a digit and a special one.")
    if api.body["username"] in api.data["users"]:
        raise Error(409, "USER_ALREADY_EXISTS", f"A user with username {api.body['username']} already exists.")
    api.data["users"].append(api.body["username"])
    if api.data["keys"]:
        return {"user": {"username": api.body["username"]}}
    key = {"publicKey": secrets.token_hex(4), "privateKey": str(uuid.uuid4())}
    api.data["keys"][key["publicKey"]] = key["privateKey"]
    return {"user": {"username": api.body["username"]}, "programmaticApiKey": key}


@route("GET", "/orgs")
def list_organisations(api):
    return api.page([{"id": each["orgId"], "name": each["name"]} for each in api.named_groups()])


@route("GET", r"/orgs/(\w+)/groups")
def list_groups(api, organisation):
    return api.page(
        [{"id": each["id"], "name": each["name"]} for each in api.named_groups() if each["orgId"] == organisation]
    )


@route("GET", r"/groups/(\w+)")
def get_group(api, group):
    return {key: api.group(group)[key] for key in ("id", "orgId", "name")}


@route("POST", "/groups")
def add_group(api):
    check(api.body, {"name"}, {"orgId"})
    group = {"id": secrets.token_hex(12), "orgId": secrets.token_hex(12), "name": api.body["name"]}
    api.data["groups"][group["id"]] = {**group, "keys": [], "hosts": {}}
    return group


@route("POST", r"/groups/(\w+)/agentapikeys")
def add_agent_key(api, group):
    check(api.body, {"desc"}, set())
    api.group(group)["keys"].append(key := secrets.token_hex(28))
    return {"key": key}


@route("GET", r"/groups/(\w+)/hosts")
def list_hosts(api, group):
    return api.page(
        [
            {key: value for key, value in host.items() if key != "password"}
            for host in api.group(group)["hosts"].values()
        ]
    )


@route("POST", r"/groups/(\w+)/hosts")
def add_host(api, group):
    check(api.body, {"hostname", "port"}, HOST_FIELDS)
    hosts = api.group(group)["hosts"]
    if any(host["hostname"] == api.body["hostname"] for host in hosts.values()):
        raise Error(409, "DUPLICATE_HOST")
    name = secrets.token_hex(16)
    hosts[name] = {**api.body, "id": name}
    return {"id": name}


@route("PATCH", r"/groups/(\w+)/hosts/(\w+)")
def change_host(api, group, host):
    check(api.body, set(), HOST_FIELDS - {"hostname", "port"})
    found(api.group(group)["hosts"], host, "HOST_NOT_FOUND").update(api.body)
    return {"id": host}


@route("DELETE", r"/groups/(\w+)/hosts/(\w+)")
def remove_host(api, group, host):
    found(api.group(group)["hosts"], host, "HOST_NOT_FOUND")
    del api.group(group)["hosts"][host]


@route("GET", "/admin/backup/daemon/configs/([^/]+)/([^/]+)")
def get_daemon(api, machine, head):
    return {**found(api.data["daemons"], f"{machine} {head}", "DAEMON_MACHINE_CONFIG_NOT_FOUND"), "links": []}


@route("PUT", "/admin/backup/daemon/configs/([^/]+)(?:/[^/]+)?")
def put_daemon(api, machine):
    check(api.body, {"machine"}, DAEMON_FIELDS)
    if machine not in api.data["started"] or api.body["machine"]["machine"] != machine:
        raise Error(404, "DAEMON_MACHINE_CONFIG_NOT_FOUND", f"No daemon runs on {machine}.")
    api.data["daemons"][f"{machine} {api.body['machine']['headRootDirectory']}"] = api.body
    return api.body


@route("GET", STORES)
def list_stores(api, kind):
    return api.page([shown(store) for store in api.stores(kind).values()])


@route("POST", STORES)
def add_store(api, kind):
    if api.body.get("id") in api.stores(kind):
        raise Error(409, "DUPLICATE_BACKUP_CONFIG")
    return api.keep_store(kind, api.body)


@route("PUT", f"{STORES}/([^/]+)")
def replace_store(api, kind, name):
    found(api.stores(kind), name, "BACKUP_CONFIG_NOT_FOUND")
    return api.keep_store(kind, {**api.body, "id": name})


@route("DELETE", f"{STORES}/([^/]+)")
def remove_store(api, kind, name):
    store = found(api.stores(kind), name, "BACKUP_CONFIG_NOT_FOUND")
    if store["usedSize"] or f"{kind}/{name}" in api.data.get("assigned", ()):
        raise Error(409, f"BACKUP_CANNOT_REMOVE_{'S3' if 's3' in kind else 'DB'}_STORE_CONFIG", f"{name} is in use.")
    del api.stores(kind)[name]
