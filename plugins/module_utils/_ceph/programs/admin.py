"""Runs Ceph commands: one JSON request on standard input, one JSON reply on standard output."""

import json
import os
import signal
import sys
import threading
from typing import Any, Dict, List

# A client's own settings win over the monitors' options, so these keep a way in when someone has changed those.
OWN_SETTINGS = {
    "auth_client_required": "cephx",
    "ms_type": "async+posix",
    "ms_public_type": "async+posix",
    "client_mount_timeout": "8",
    "rados_osd_op_timeout": "20",
}
TRIAL_SECONDS = 12
CONNECT_SECONDS = 20
TIMED_OUT, REFUSED = -110, -111

# So that a listing ends in time. What comes after these counts as data.
MOST_OBJECTS_SKIPPED = 50000


def summarise_placement_groups(listing: Dict[str, Any], osd_map: Dict[str, Any]) -> Dict[str, int]:
    """Ceph's reports lag. One that predates the last start or stop of the group's OSDs says nothing."""
    changed = {osd["osd"]: max(osd["up_from"], osd["down_at"]) for osd in osd_map["osds"]}
    groups = listing.get("pg_stats", [])
    states = [group["state"].split("+") for group in groups]
    outdated = sum(any(changed.get(osd, 0) > int(g["reported_epoch"]) for osd in g["acting"]) for g in groups)
    if not (groups and listing.get("pg_ready", True)):  # a manager that has just started has heard of none
        outdated = sum(pool["pg_num"] for pool in osd_map["pools"])
    return {
        "outdated": outdated,
        "inactive": sum("active" not in state or "stale" in state for state in states),
        "unclean": sum("clean" not in state for state in states),
        "unfound": sum(group.get("stat_sum", {}).get("num_objects_unfound", 0) for group in groups),
    }


def without_option_help(manager_map: Dict[str, Any]) -> Dict[str, Any]:
    """The modules' help texts are most of the map."""
    for module in manager_map["available_modules"]:
        module.pop("module_options", None)
    for standby in manager_map["standbys"]:
        standby.pop("available_modules", None)
    return manager_map


def run_tool(arguments: List[str], request: Dict[str, Any], seconds: int) -> Dict[str, Any]:
    """For what only radosgw-admin or rbd can do."""
    import subprocess
    import tempfile

    with tempfile.NamedTemporaryFile("w") as key:
        key.write("[{user}]\nkey = {key}\n".format(**request))
        key.flush()
        connection = ["--conf", os.devnull, "--mon-host", request["monitors"], "--keyring", key.name]
        command = ["timeout", str(seconds), *arguments, *connection]
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, check=False)
    code = TIMED_OUT if done.returncode == 124 else -done.returncode
    return {"code": code, "output": done.stdout.decode(), "message": done.stderr.decode(errors="replace")}


def create_bucket(order: Dict[str, Any]) -> Dict[str, Any]:
    """No administrative command does this, so it is a signed S3 request."""
    import base64
    import email.utils
    import hmac
    import http.client
    import ssl

    date, path = email.utils.formatdate(usegmt=True), "/" + order["bucket"]
    signature = hmac.new(order["secret_key"].encode(), "PUT\n\n\n{}\n{}".format(date, path).encode(), "sha1").digest()
    headers = {
        "Date": date,
        "Authorization": "AWS {}:{}".format(order["access_key"], base64.b64encode(signature).decode()),
    }
    gateway = http.client.HTTPConnection(order["address"], timeout=20)
    if order["tls"]:  # reached by its Service's address, which no certificate names; the request holds no secret
        gateway = http.client.HTTPSConnection(order["address"], timeout=20, context=ssl._create_unverified_context())
    try:
        gateway.request("PUT", path, headers=headers)
        reply = gateway.getresponse()
        return {"code": 0 if reply.status == 200 else -22, "output": "", "message": reply.read().decode()}
    except OSError as error:
        return {"code": -11, "output": "", "message": str(error)}


def first_objects(cluster: Any, pool: str, skipping: List[str]) -> Dict[str, Any]:
    """Up to 20 names, leaving out those that contain a word of `skipping`."""
    import rados

    try:
        objects = cluster.open_ioctx(pool)
        objects.set_namespace(rados.LIBRADOS_ALL_NSPACES)
        found = []
        for count, each in enumerate(objects.list_objects()):
            if count >= MOST_OBJECTS_SKIPPED or not any(word in each.key for word in skipping):
                found.append(each.key)
            if len(found) == 20:
                break
    except rados.Error as error:
        return {"code": -5, "output": "", "message": str(error)}
    return {"code": 0, "output": json.dumps(found), "message": ""}


def answer(cluster: Any, command: Dict[str, Any]) -> Dict[str, Any]:
    if "list" in command:
        return first_objects(cluster, command["list"], command["skipping"])
    if "bucket" in command:
        return create_bucket(command)
    send = cluster.mgr_command if command.get("manager") else cluster.mon_command
    target = {"target": command["monitor"]} if "monitor" in command else {}
    code, output, message = send(json.dumps(command["arguments"]), command.get("input", "").encode(), **target)
    text = output.decode(errors="replace")
    if command["arguments"]["prefix"] == "pg ls" and not code:
        osd_map = answer(cluster, {"arguments": {"prefix": "osd dump", "format": "json"}})["output"]
        text = json.dumps(summarise_placement_groups(json.loads(text), json.loads(osd_map)))
    if command["arguments"]["prefix"] == "mgr dump" and not code:
        text = json.dumps(without_option_help(json.loads(text)))
    return {"code": code, "output": text, "message": message}


def can_connect(request: Dict[str, Any]) -> bool:
    """As any client would, with the monitors' options. In a process of its own, since a bad option can abort it."""
    return not run_tool(["ceph", "--name", request["user"], "fsid"], request, TRIAL_SECONDS)["code"]


def undo(cluster: Any, done: List[Dict[str, Any]]) -> bool:
    """Over the connection that is still open."""
    replies = [answer(cluster, command["undo"]) for command in reversed(done) if "undo" in command]
    return not any(reply["code"] for reply in replies)


def try_new_connection(cluster: Any, done: List[Dict[str, Any]], request: Dict[str, Any]) -> Dict[str, Any]:
    if can_connect(request):
        return {"code": 0, "output": "", "message": ""}
    if not undo(cluster, done):
        return {
            "code": TIMED_OUT,
            "output": "",
            "message": "no new client connects, and the change could not be undone",
        }
    if not can_connect(request):
        return {"code": TIMED_OUT, "output": "", "message": "no new client connects, with or without the change"}
    return {"code": REFUSED, "output": "", "message": "no new client could connect, so the change was undone"}


def run(cluster: Any, request: Dict[str, Any]) -> List[Dict[str, Any]]:
    replies: List[Dict[str, Any]] = []
    for command in request["commands"]:
        done = request["commands"][: len(replies)]
        if "trial" in command:
            reply = try_new_connection(cluster, done, request)
        elif "tool" in command:
            reply = run_tool(command["tool"], request, request["seconds"] - 10)
        else:
            reply = answer(cluster, command)
        if reply["code"] in command.get("harmless", ()):
            reply["code"] = 0
        # What went before a rejected change would never be tried.
        if reply["code"] and "undo" in command and not undo(cluster, done):
            reply["code"] = TIMED_OUT
        replies.append(reply)
        if reply["code"] and request["stop_at_error"]:
            break
    return replies


def connect(cluster: Any) -> None:
    """client_mount_timeout does not end the wait for monitors that take the connection and then say nothing."""

    def give_up() -> None:
        sys.stderr.write(f"the monitors let no client in within {CONNECT_SECONDS} s\n")
        sys.stderr.flush()
        os._exit(1)

    timer = threading.Timer(CONNECT_SECONDS, give_up)
    timer.start()
    try:
        cluster.connect()
    finally:
        timer.cancel()


def main() -> None:
    import rados

    request = json.loads(sys.stdin.buffer.readline().decode())
    signal.alarm(request["seconds"])
    settings = {"mon_host": request["monitors"], "key": request["key"], "keyring": os.devnull}
    settings.update(OWN_SETTINGS, rados_mon_op_timeout=str(request["seconds"] - 10))
    cluster = rados.Rados(name=request["user"], conf=settings)
    connect(cluster)
    replies = run(cluster, request)
    json.dump(replies, sys.stdout)
    sys.stdout.flush()
    os._exit(0)  # an orderly disconnect takes longer than all the commands


if __name__ == "__main__":
    main()
