"""Looking at the disks of the lab's guest, and at the OSDs on them, as an administrator would."""

import json
import random
import shlex
import time
from concurrent.futures import ThreadPoolExecutor

from tests.integration import ceph_support as support
from tests.integration import plan_check
from tests.integration.ceph_support import NAMESPACE, ceph, toolbox
from tests.integration.support import eventually, names, ok
from tests.lab import guest
from tests.lab.playbooks import command, start

CLUSTER = f"CephCluster/{NAMESPACE}/rook-ceph"
# The pool whose copies all lie on the guest.
POOL = "guest"
_OBJECTS = 12
_PATIENCE_SECONDS = 900
# Some moments are over before an emulated guest has started pgrep, so this starts nothing while it watches.
_KILL_AT = """
    exec {never}<> <(:)
    a_new_process_matches() {
        read -r _ _ _ _ newest </proc/loadavg
        for (( pid = newest; pid > newest - 4; pid-- )); do
            mapfile -d '' words </proc/$pid/cmdline && [[ "${words[*]}" =~ $1 ]] && return
        done
    }
    for moment; do
        until a_new_process_matches "$moment"; do read -t 0.03 -u $never; done
        kill -STOP $pid
        pkill -KILL -f '^python3 /opt/daytwo/disks.py format'
        kill -KILL $pid
        while [ -e /proc/$pid ]; do sleep 0.2; done
        echo "$moment" >>/tmp/killed-at
    done
"""


def cluster_with_the_guest(image):
    manifest = support.small_cluster(image)
    manifest["spec"]["placement"] = {name: {"tolerations": [guest.TOLERATION]} for name in ("osd", "prepareosd")}
    # An emulated guest would spend its time on the probes.
    manifest["spec"]["healthCheck"] = {"startupProbe": {"osd": {"probe": {"periodSeconds": 10}}}}
    manifest["spec"]["cephConfig"]["osd"] = {"osd_mclock_skip_benchmark": "true"}
    return manifest


def with_devices(manifest, devices):
    node = {"name": guest.NAME, "devices": devices, "config": {"deviceClass": "guest"}}
    manifest["spec"]["storage"]["nodes"].append(node)
    return manifest


def device(disk, **config):
    return {"name": disk.by_id, "config": config}


def play(playbook, *arguments, **variables):
    """With the patience that an emulated guest needs."""
    return plan_check.play(playbook, *arguments, wait_timeout=_PATIENCE_SECONDS, **variables)


def wipe(manifest):
    manifest["spec"]["cleanupPolicy"] = {"confirmation": "yes-really-destroy-data"}
    ok(play("delete", manifests=[manifest], confirm_delete=CLUSTER))
    assert (open_encrypted_devices(), names(NAMESPACE, "secrets")) == ([], [])


def osds():
    return {osd["osd"]: osd for osd in ceph("osd", "dump")["osds"]}


def assert_all_up_and_clean(count):
    eventually(lambda: [(osd["up"], osd["in"]) for osd in osds().values()] == [(1, 1)] * count, _PATIENCE_SECONDS)
    eventually(lambda: {pg["state"] for pg in ceph("pg", "ls")["pg_stats"]} == {"active+clean"}, _PATIENCE_SECONDS)


def assert_nothing_is_half_made(count):
    assert_all_up_and_clean(count)
    uuids = {osd["uuid"] for osd in osds().values()}
    for volume in volumes():
        assert "daytwo.unfinished" not in volume["tags"]
        assert volume["vg_name"] == "mine" or volume["tags"]["ceph.osd_fsid"] in uuids


def write_objects():
    ceph("osd", "crush", "rule", "create-replicated", POOL, "default", "osd", "guest")
    ceph("osd", "pool", "create", POOL, "8", "8", "replicated", POOL, "--size=2")
    ceph("osd", "pool", "application", "enable", POOL, "test")
    for number in range(_OBJECTS):
        toolbox("rados", "-p", POOL, "put", f"object-{number}", "-", stdin=_content(number))


def assert_objects_are_whole():
    for number in range(_OBJECTS):
        assert toolbox("rados", "-p", POOL, "get", f"object-{number}", "-") == _content(number)


def _content(number):
    return f"readable-{random.Random(number).randbytes(100_000).hex()}"


def volumes():
    """The guest's logical volumes, each with its tags and the path of its disk."""
    fields = "lv_name,vg_name,lv_uuid,lv_size,lv_tags,devices"
    rows = json.loads(guest.run(f"lvs --reportformat json --units b --nosuffix -o {fields}"))["report"][0]["lv"]
    for row in rows:
        row["tags"] = dict(tag.split("=", 1) for tag in row["lv_tags"].split(",") if tag)
        row["disk"] = row["devices"].partition("(")[0]
    return rows


def kernel_name(disk):
    return guest.run(f"realpath {disk.by_id}").strip()


def volumes_on(disk):
    path = kernel_name(disk)
    return [volume for volume in volumes() if volume["disk"] == path]


def osds_on(disk):
    return sorted(int(volume["tags"]["ceph.osd_id"]) for volume in volumes_on(disk))


def signatures(path):
    return guest.run(f"wipefs --noheadings --output=TYPE {path} | sort -u").split()


def open_encrypted_devices():
    return [line.split()[0] for line in guest.run("dmsetup ls --target crypt").splitlines() if "No devices" not in line]


def kill_the_jobs_at(moments, playbook, **variables):
    """Starts the playbook, and kills one Job after the other, each as soon as it runs a command that matches.

    The run is killed with the last Job.
    """
    watcher = shlex.join(["nice", "-n", "-10", "bash", "-c", _KILL_AT, "watcher", *moments])
    guest.run(f": >/tmp/killed-at; setsid --fork {watcher} >/dev/null 2>&1")
    run = start(command(playbook, wait_timeout=_PATIENCE_SECONDS, **variables))
    with ThreadPoolExecutor(1) as pool:
        ended = pool.submit(run.finish)
        try:
            while (killed := len(guest.run("cat /tmp/killed-at").splitlines())) < len(moments):
                assert not ended.done(), f"no Job ran {moments[killed]}:\n{run.output}"
                time.sleep(2)
        finally:
            if not ended.done():
                run.kill(True)
