import copy

from plugins.module_utils._core.objects import Ref
from plugins.module_utils._engine.converge import apply_if_needed, prunes
from plugins.module_utils._kube import drift

WANTED = {
    "apiVersion": "v1",
    "kind": "Service",
    "metadata": {"name": "dns", "namespace": "a", "labels": {"daytwo.io/part": "web"}},
    "spec": {
        "selector": {"app": "dns"},
        "ports": [{"name": "t", "port": 53}, {"name": "u", "port": 53, "protocol": "UDP"}],
    },
}
TCP, UDP = 'k:{"port":53,"protocol":"TCP"}', 'k:{"port":53,"protocol":"UDP"}'


def live():
    """As the API server returns it, with its defaults."""
    fields = {
        "f:metadata": {"f:annotations": {"f:daytwo.io/applied": {}}, "f:labels": {"f:daytwo.io/part": {}}},
        "f:spec": {
            "f:selector": {},
            "f:ports": {
                TCP: {".": {}, "f:name": {}, "f:port": {}},
                UDP: {".": {}, "f:name": {}, "f:port": {}, "f:protocol": {}},
            },
        },
    }
    body = copy.deepcopy(drift.stamped(WANTED))
    body["metadata"] |= {"uid": "1", "managedFields": [{"manager": "daytwo", "operation": "Apply", "fieldsV1": fields}]}
    body["spec"]["clusterIP"] = "10.0.0.1"
    body["spec"]["ports"][0] |= {"protocol": "TCP", "targetPort": 53}
    return body, fields


def test_defaults_are_not_drift_and_not_in_the_diff():
    body, _fields = live()
    assert apply_if_needed(WANTED, body) is None
    assert drift.our_view(body, WANTED) == WANTED


def test_a_field_that_someone_took_is_drift():
    body, fields = live()
    del fields["f:spec"]["f:ports"][UDP]["f:name"]
    assert str(apply_if_needed(WANTED, body)) == "repair Service a/dns (someone changed spec.ports[1].name)"


def test_a_new_replica_count_is_blamed_on_others_only_if_they_took_the_field():
    body, fields = live()
    body["spec"]["replicas"], fields["f:spec"]["f:replicas"] = 2, {}
    scaled = {**WANTED, "spec": {**WANTED["spec"], "replicas": 4}}
    assert apply_if_needed(scaled, body).verb == "update"
    del fields["f:spec"]["f:replicas"]
    assert str(apply_if_needed(scaled, body)).endswith("(someone changed spec.replicas)")


def test_a_field_that_we_no_longer_want_is_an_update_and_shows_in_the_diff():
    body, _fields = live()
    change = apply_if_needed({**WANTED, "spec": {"ports": WANTED["spec"]["ports"]}}, body)
    assert change.verb == "update"
    assert change.before_and_after()[0]["spec"]["selector"] == {"app": "dns"}


def test_pruning_spares_other_parts_and_whatever_holds_data():
    def thing(kind, name, part):
        return {"kind": kind, "metadata": {"name": name, "namespace": "a", "labels": {"daytwo.io/part": part}}}

    existing = [
        WANTED,
        thing("Service", "old", "web"),
        thing("Service", "b", "other"),
        thing("Secret", "c", "web"),
        thing("PersistentVolumeClaim", "d", "web"),
    ]
    assert [each.target for each in prunes([WANTED], {Ref.of(body): body for body in existing}, "web")] == [
        "Service a/old"
    ]
