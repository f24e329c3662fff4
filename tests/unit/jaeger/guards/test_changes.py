"""A change to a running Jaeger stops no server, and hides no trace without consent."""

import copy
import functools

import pytest

from plugins.module_utils._core.objects import encoded, merged
from tests.unit.jaeger.cluster import HANDLE, RECORD, JaegerCluster
from tests.unit.jaeger.world import World, production, streaming
from tests.unit.support.small_cluster import manifest

CONSENT = f"add -e confirm_change={HANDLE}"
ROLLING = {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": "25%", "maxUnavailable": 0}}
CASSANDRA = {"storage": {"type": "cassandra", "options": {"cassandra.servers": "a,b"}}}
ON_A_CLAIM = {
    "volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}],
    "volumeMounts": [{"name": "data", "mountPath": "/badger"}],
}
DIRECTORIES = {"badger.directory-key": "/badger/key", "badger.directory-value": "/badger/data"}
BADGER = {"storage": {"type": "badger", "options": {"badger.ephemeral": False, **DIRECTORIES}}, **ON_A_CLAIM}
SPECS = {
    "v1": production(storage={"options": {"es.use-aliases": True, "es.index-prefix": "p"}}),
    "v2": production(version="2.x", storage={"options": {"es.index-prefix": "p"}}),
    "cassandra": CASSANDRA,
    "badger": BADGER,
    "streaming": streaming(),
    "memory": {},
}


def claim(name="data", mode="ReadWriteOnce"):
    return manifest("v1", "PersistentVolumeClaim", name, spec={"accessModes": [mode]})


def options(**given):
    return {"storage": {"options": {name.replace("__", ".").replace("_", "-"): given[name] for name in given}}}


@functools.cache
def _running(name):
    return JaegerCluster(claim(), claim("other")).running(SPECS[name]).objects


def running(name):
    return JaegerCluster(*copy.deepcopy(_running(name)).values())


def strategy(cluster, name):
    return cluster.find("Deployment", name)["spec"]["strategy"]


def test_servers_roll_and_outlast_their_place_in_the_service():
    world = World(streaming())
    assert [world.get("Deployment", name)["spec"]["strategy"] for name in world.names("Deployment")] == [ROLLING] * 3
    assert world.container("j-collector")["lifecycle"] == {"preStop": {"sleep": {"seconds": 5}}}
    own = {"lifecycle": {"preStop": {"exec": {"command": ["mine"]}}}, "strategy": {"type": "RollingUpdate"}}
    assert World(production(collector=own)).container("j-collector")["lifecycle"] == own["lifecycle"]
    assert "lifecycle" not in World(production(collector={"terminationGracePeriodSeconds": 3})).container("j-collector")


def test_an_instance_in_memory_leaves_recreate_with_no_restart():
    cluster = running("memory").as_the_first_release_left_it()
    before = copy.deepcopy(cluster.find("Deployment", "j")["spec"]["template"])
    assert "update Deployment ns/j ()" in cluster.plan({})
    assert (strategy(cluster, "j"), cluster.find("Deployment", "j")["spec"]["template"]) == (ROLLING, before)
    assert "lifecycle" not in cluster.container("j")


@pytest.mark.parametrize(
    ("spec", "mode", "expected"),
    [
        (BADGER, "ReadWriteMany", "Recreate"),
        (ON_A_CLAIM, "ReadWriteOnce", "Recreate"),
        (ON_A_CLAIM, "ReadWriteMany", "RollingUpdate"),
        ({"volumes": [{"name": "disk", "rbd": {"image": "a"}}]}, "", "Recreate"),
        ({"storage": {"type": "badger"}}, "", "RollingUpdate"),
        ({"allInOne": {"strategy": {"type": "Recreate"}}}, "", "Recreate"),
    ],
)
def test_only_a_volume_or_the_user_makes_a_server_stop_first(spec, mode, expected):
    assert strategy(JaegerCluster(claim(mode=mode)).running(spec), "j")["type"] == expected


@pytest.mark.parametrize(
    ("name", "how"),
    [
        ("memory", "its pods restart in turn; its traces are in the pod, and go with it"),
        ("badger", "its pods restart, and stop before the new ones start"),
    ],
)
def test_the_plan_says_how_the_pods_restart(name, how):
    edited = SPECS[name] | {"allInOne": {"options": {"log-level": "debug"}}}
    assert f"update Deployment ns/j ({how})" in running(name).plan(edited, check=True)


def test_a_claim_that_is_misspelt_or_unreadable_stops_no_server():
    cluster = JaegerCluster(claim(mode="ReadWriteMany")).running(ON_A_CLAIM)
    slip = ON_A_CLAIM | {"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "dta"}}]}
    assert "PersistentVolumeClaim ns/dta does not exist" in cluster.refusal(slip)
    cluster.forbidden = ["persistentvolumeclaims"]
    assert cluster.plan(ON_A_CLAIM) == []


def test_a_service_keeps_its_ports_until_the_pods_that_moved_them_are_ready():
    def target():
        ports = cluster.find("Service", "j-collector")["spec"]["ports"]
        return next(each["targetPort"] for each in ports if each["port"] == 4318)

    cluster, moved = running("memory"), {"allInOne": {"options": {"collector.otlp.http.host-port": ":5000"}}}
    cluster.pods_start = False
    cluster.running(moved)
    assert target() == 4318
    cluster.finish_rollouts()
    cluster.running(moved)
    assert target() == 5000


def test_the_old_pods_of_v2_keep_their_configuration_while_new_ones_fail():
    def mounted(deployment):
        volumes = deployment["spec"]["template"]["spec"]["volumes"]
        (item,) = next(each for each in volumes if each["name"] == "server-configuration")["configMap"]["items"]
        return cluster.find("ConfigMap", "j-collector-configuration")["data"][item["key"]]

    cluster = running("v2")
    old = cluster.find("Deployment", "j-collector")
    good, cluster.pods_start = mounted(old), False
    for slip in ("111s", "222s"):
        cluster.running(merged(SPECS["v2"], options(es__timeout=slip)))
        assert (mounted(old), slip in mounted(cluster.find("Deployment", "j-collector"))) == (good, True)
    cluster.finish_rollouts()
    assert cluster.plan(merged(SPECS["v2"], options(es__timeout="222s"))) == []


@pytest.mark.parametrize(
    ("name", "edit", "named"),
    [
        ("v1", options(es__use_aliases=None), "es.use-aliases from true to false"),
        ("v1", options(es__index_prefix="q"), "es.index-prefix from p to q"),
        ("v1", {"query": {"options": {"es.index-prefix": "q"}}}, "es.index-prefix"),
        ("v1", options(es__server_urls="http://es:9201"), "es.server-urls"),
        ("v1", {"storage": {"type": "memory", "options": None}}, "storage.type from elasticsearch to memory"),
        ("v1", {"storage": {"esIndexCleaner": {"numberOfDays": 1}}}, "numberOfDays"),
        ("v1", {"storage": {"esRollover": {"readTTL": "1h"}}}, "readTTL"),
        ("v2", options(es__index_date_separator="."), "es.index-date-separator"),
        ("v2", options(es__index_rollover_frequency_spans="hour"), "es.index-rollover-frequency-spans"),
        ("v2", options(es__max_span_age="1h"), "es.max-span-age"),
        ("cassandra", options(cassandra__keyspace="other"), "cassandra.keyspace"),
        ("cassandra", options(cassandra__servers="c"), "cassandra.servers"),
        ("badger", options(badger__directory_key="/badger/keys"), "badger.directory-key"),
        ("badger", options(badger__ephemeral=True), "storage.type"),
        ("badger", {"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "other"}}]}, "other"),
        ("streaming", {"ingester": {"options": {"kafka.consumer.topic": "t"}}}, "kafka.consumer.topic"),
    ],
)
def test_a_change_that_hides_traces_needs_consent(name, edit, named):
    message = running(name).refusal(merged(SPECS[name], edit), confirm_change=["Jaeger/ns/another"])
    assert named in message
    assert CONSENT in message


def test_with_consent_the_plan_says_what_is_hidden_and_the_way_back_needs_it_too():
    cluster, moved = running("v2"), merged(SPECS["v2"], options(es__index_prefix="q"))
    assert "es.index-prefix from p to q" in cluster.plan(moved, confirm_change=[HANDLE])[0]
    assert cluster.plan(moved) == []
    assert "from q to p" in cluster.refusal(SPECS["v2"])


@pytest.mark.parametrize(
    ("name", "edit"),
    [
        ("v1", {"version": "2.x", "strategy": "allInOne", "storage": {"type": "opensearch"}}),
        ("v1", options(es__server_urls="https://me:pw@es.ns.svc.cluster.local:9200/,http://b", es__num_shards=9)),
        ("v2", merged(options(es__max_span_age="99h"), {"storage": {"esIndexCleaner": {"numberOfDays": 30}}})),
        ("cassandra", options(cassandra__servers="b:9042,c", cassandra__keyspace="jaeger_v1_test")),
        ("memory", production()),
    ],
)
def test_a_change_that_hides_nothing_needs_none(name, edit):
    assert running(name).converge(merged(SPECS[name], edit))["msg"] == ""


def test_a_place_that_no_pod_has_reached_holds_no_traces():
    wrong = merged(SPECS["v2"], options(es__server_urls="http://es:9201"))
    new, old = JaegerCluster(), running("v2")
    for cluster in (new, old):
        cluster.pods_start = False
        cluster.running(wrong, confirm_change=[HANDLE])
    assert "es.ns:9200" in old.refusal(merged(wrong, options(es__server_urls="http://elsewhere")))
    assert (new.converge(SPECS["v2"])["msg"], old.converge(SPECS["v2"])["msg"]) == ("", "")


def test_a_secret_that_moves_the_traces_needs_consent_and_is_not_quoted():
    cluster = JaegerCluster(manifest("v1", "Secret", "s", data=encoded({"ES_INDEX_PREFIX": "tenant-one"})))
    cluster.running(spec := production(storage={"secretName": "s"}))
    cluster.find("Secret", "s")["data"] = encoded({"ES_INDEX_PREFIX": "tenant-two"})
    message = cluster.refusal(spec)
    assert "es.index-prefix" in message
    assert "tenant-" not in message + str(cluster.find("Deployment", "j-query"))


def test_a_step_that_is_called_alone_asks_too():
    cluster, moved = running("v1"), merged(SPECS["v1"], options(es__use_aliases=False))
    assert [CONSENT in message for message in cluster.each_step_alone(moved)] == [True] * 7
    assert cluster.writes == []


@pytest.mark.parametrize("name", ["v1", "v2", "cassandra", "badger", "streaming"])
def test_what_the_first_release_made_is_guarded_even_without_its_record(name):
    cluster = running(name).as_the_first_release_left_it()
    cluster.remove("Secret", RECORD)
    remote = {"storage": {"type": "grpc", "options": {"grpc-storage.server": "a:1"}}}
    assert CONSENT in cluster.refusal(SPECS[name] | remote)
    assert cluster.converge(SPECS[name])["msg"] == ""


def test_the_record_tells_where_the_traces_are_once_the_servers_are_gone():
    cluster = running("cassandra")
    cluster.remove("Deployment", "j")
    assert CONSENT in cluster.refusal(merged(CASSANDRA, options(cassandra__keyspace="other")))


def test_badger_that_ran_in_its_pod_moves_to_its_claim_only_with_consent():
    meant = {"storage": {"type": "badger", "options": DIRECTORIES}, **ON_A_CLAIM}
    cluster = JaegerCluster(claim()).running(merged(meant, options(badger__ephemeral=True)))
    cluster.as_the_first_release_left_it().container("j")["args"].remove("--badger.ephemeral=true")
    assert "badger.ephemeral: true" in cluster.refusal(meant)
    assert "--badger.ephemeral=false" in cluster.running(meant, confirm_change=[HANDLE]).container("j")["args"]


def test_a_span_age_with_no_digit_before_its_point_is_read_as_go_reads_it():
    cluster = running("v2")
    cluster.converge(merged(SPECS["v2"], options(es__max_span_age="1h")), confirm_change=[HANDLE])
    assert "es.max-span-age" in cluster.refusal(merged(SPECS["v2"], options(es__max_span_age=".5h")))
