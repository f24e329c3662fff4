"""The support bundle, with secrets planted wherever it reads."""

import json

import pytest
import yaml

from plugins.module_utils._core.objects import Ref, encoded
from plugins.module_utils._kube.client import ApiError
from plugins.module_utils._kube.ownership import owner_labels
from plugins.module_utils._playbooks.doctor import Doctor
from tests.unit.doctor.clinic import Clinic, crashing, record, unpacked
from tests.unit.support.planting import MARK
from tests.unit.support.small_cluster import manifest

SHOP = Ref("ElasticWeb", "ns", "shop")
PLACES = ("variable", "envfrom", "volume", "projected", "own", "spec", "literal")


def secret(name, **metadata):
    return manifest("v1", "Secret", name, metadata=metadata, data=encoded({"anything": f"{name}{MARK}"}))


def planted():
    container = {
        "name": "web",
        "args": [f"--token=argument{MARK}"],
        "env": [
            {"name": "A", "valueFrom": {"secretKeyRef": {"name": "variable", "key": "anything"}}},
            {"name": "DB_PASSWORD", "value": f"literal{MARK}"},
        ],
        "envFrom": [{"secretRef": {"name": "envfrom"}}],
    }
    volumes = [
        {"name": "a", "secret": {"secretName": "volume"}},
        {"name": "b", "projected": {"sources": [{"secret": {"name": "projected"}}]}},
    ]
    ours = {"labels": owner_labels(SHOP)}
    files = manifest("v1", "ConfigMap", "files", metadata=ours, data={"a.ini": f"password = file{MARK}\nport = 1"})
    clinic = Clinic(*map(secret, PLACES[:4]), secret("own", **ours), files)
    clinic.add_web(containers=[container], volumes=volumes)
    clinic.add(record(SHOP, spec={"singlePodQPS": 1, "totalQPS": 1, "password": f"spec{MARK}"}, unmarked=f"x{MARK}"))
    quotes = [f"could not use {place}{MARK} today" for place in PLACES]
    clinic.logs["shop"] = "\n".join([*quotes, f"dialling postgres://me:url{MARK}@db"])
    clinic.set_pod("shop", crashing("web"))
    clinic.find("Pod", "shop")["metadata"]["annotations"] = {"note": quotes[0]}
    clinic.add_event(clinic.find("Pod", "shop"), "BackOff", quotes[1])
    return clinic


def test_it_has_what_support_needs_and_no_secret(tmp_path):
    clinic, dest = planted(), tmp_path / "bundle.tar.gz"
    findings = clinic.findings(dest=str(dest))
    files = unpacked(dest)
    assert MARK not in json.dumps([files, clinic.result, clinic.said])
    assert (dest.stat().st_mode & 0o777, clinic.result["changed"]) == (0o600, True)
    objects = [f"objects/{name}.yaml" for name in ("Deployment.shop", "Pod.shop", "Service.shop", "ConfigMap.files")]
    assert sorted(files) == sorted(
        [
            *("findings.txt", "findings.json", "statuses.yaml", "nodes.yaml", "left-out.txt"),
            *(f"{SHOP.handle}/{name}" for name in (*objects, "events-of-ElasticWeb.yaml", "logs/shop.web.log")),
        ]
    )
    assert json.loads(files["findings.json"]) == findings
    assert files[f"{SHOP.handle}/logs/shop.web.log"].count("could not use (hidden) today") == len(PLACES)
    assert "could not use (hidden) today" in findings[0]["evidence"][0]
    assert yaml.safe_load(files["nodes.yaml"])["n0"]["conditions"][0]["status"] == "True"


def test_a_log_that_would_hang_or_cannot_be_made_safe_is_left_out_and_named(tmp_path):
    def forbid_the_secret(path):
        if path.endswith("/secrets/theirs"):
            raise ApiError(403, "forbidden")

    clinic = Clinic(secret("theirs")).add_web("shop", "n1")
    clinic.add_web("blog", volumes=[{"name": "a", "secret": {"secretName": "theirs"}}])
    clinic.cut_power("n1")
    clinic.on_read = forbid_the_secret
    clinic.findings(dest=str(tmp_path / "bundle.tgz"))
    left_out = unpacked(tmp_path / "bundle.tgz")["left-out.txt"]
    assert "Pod ns/shop: its node is down" in left_out
    assert "Pod ns/blog: it reads a Secret that this user may not" in left_out
    assert clinic.logs_read == []

    clinic.set_pod("blog", crashing("web"))
    clinic.logs["blog"] = f"could not use theirs{MARK} today"
    assert clinic.findings()[1]["evidence"][0].startswith("Its log is not quoted")
    assert MARK not in json.dumps([clinic.result, clinic.said])


@pytest.mark.parametrize(
    ("name", "complaint"),
    [("out", "ends in .tar.gz"), ("no/bundle.tar.gz", "there is no folder"), ("mine.tar.gz", "it is left alone")],
)
def test_a_wrong_dest_is_refused(tmp_path, name, complaint):
    (tmp_path / "mine.tar.gz").write_text("precious")
    assert complaint in Clinic().run(Doctor(), "", dest=str(tmp_path / name))["msg"]
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


def test_check_mode_writes_nothing_and_an_earlier_bundle_is_replaced(tmp_path):
    clinic, dest = Clinic(), tmp_path / "bundle.tar.gz"
    clinic.findings(dest=str(dest), check=True)
    assert not dest.exists()
    clinic.findings(dest=str(dest))
    clinic.add_web().findings(dest=str(dest))
    assert unpacked(dest)["findings.txt"] == "No finding in 1 resource.\n"
