import datetime
import functools
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.module_utils._core.errors import InvalidInput
from plugins.module_utils._core.limits import MAX_BYTES
from plugins.module_utils._core.objects import Ref
from plugins.module_utils._core.resources import sort_documents
from plugins.module_utils._core.sources import read_documents
from plugins.module_utils._kinds import KINDS

SPEC = {"image": "tomcat", "port": 30080, "singlePodQPS": 500, "totalQPS": 800}
WEB = {"apiVersion": "any.example/v1", "kind": "ElasticWeb", "metadata": {"name": "shop"}, "spec": SPEC}


def read(manifests):
    return sort_documents(read_documents(manifests), KINDS, lambda: "fallback", check_specs=True)


def problem(manifests):
    with pytest.raises(InvalidInput) as caught:
        read(manifests)
    return str(caught.value)


def test_every_form_gives_the_same_resource(tmp_path):
    exported = {**WEB, "metadata": {"name": "shop", "uid": "1", "creationTimestamp": None}, "status": {"realQPS": 1}}
    (tmp_path / "my web.yml").write_text(f"# a comment\n---\n---\n{json.dumps(WEB)}\n---\n")
    (tmp_path / "notes.txt").write_text("not a manifest")
    forms = [
        WEB,
        [WEB],
        json.dumps(WEB, indent="\t"),
        str(tmp_path),
        str(tmp_path / "my web.yml"),
        {"kind": "List", "items": [exported]},
    ]
    for form in forms:
        manifests = read(form)
        assert (manifests.refs(), manifests.resources[0]["spec"]) == ([Ref("ElasticWeb", "fallback", "shop")], SPEC)


def test_json_keeps_characters_that_it_escapes_in_pairs(tmp_path):
    text = {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": "a"},
        "data": {"a": "🙂", "b": r"\ud83d\ude42"},
    }
    (tmp_path / "a.json").write_text(json.dumps(text))
    assert read(str(tmp_path)).objects == [text]


CLEAN = """\
apiVersion: v1
kind: ConfigMap
metadata:
  name: a
data:
  text: |
    grüß 世界 🙂
"""
CONFIG_MAP = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"text": "grüß 世界 🙂\n"}}
EXPORTED = """\
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: |
      {"apiVersion":"v1","kind":"ConfigMap"}
  creationTimestamp: "2026-01-02T03:04:05Z"
  managedFields:
  - fieldsV1: {f:data: {.: {}}}
  resourceVersion: "7"
  uid: 0b1f
data:"""
AS_PEOPLE_HAVE_IT = {
    "CRLF": f"---\n{CLEAN}---\n".replace("\n", "\r\n").encode(),
    "a BOM": CLEAN.encode("utf-8-sig"),
    "joined files with BOMs": f"\ufeff# first\n---\n\ufeff{CLEAN}".encode(),
    "UTF-16": CLEAN.encode("utf-16"),
    "no last newline": CLEAN.rstrip().encode(),
    "comments": CLEAN.replace("name: a", "# why\n  name: a\t# so").encode(),
    "empty documents": f"---\n--- # none\nnull\n---\n{CLEAN}...\n---\n".encode(),
    "nulls": CLEAN.replace("name: a", "name: a\n  namespace:\n  labels: {a: ~}\nimmutable: null").encode(),
    "anchors": CLEAN.replace("v1", "&x v1").replace("name: a", "uid: &x a\n  <<: {name: *x}").encode(),
    "kubectl get": CLEAN.replace("data:\n  text", f"{EXPORTED}\n  text").encode(),
    "helm template": f"---\n# Source: a/off.yaml\n\n---\n# Source: a/on.yaml\n{CLEAN}".encode(),
    "JSON": json.dumps(CONFIG_MAP, indent="\t").encode(),
    "JSON in UTF-16": json.dumps(CONFIG_MAP).encode("utf-16"),
    "JSON after a separator": f"---\n{json.dumps(CONFIG_MAP)}".encode(),
}


@pytest.mark.parametrize("content", AS_PEOPLE_HAVE_IT.values(), ids=AS_PEOPLE_HAVE_IT)
def test_a_file_as_people_have_it_reads_like_a_clean_one(content, tmp_path):
    (path := tmp_path / "my café.yaml").write_bytes(content)
    assert read(str(path)).objects == [CONFIG_MAP]


@given(st.text() | st.text("a \\u\x7f\x85\x9f\u2028\uffff"), st.booleans(), st.sampled_from([None, 2]))
def test_json_objects_in_a_row_keep_any_text(text, escaped, indent):
    bodies = [{**CONFIG_MAP, "metadata": {"name": name}, "data": {"text": text}} for name in "ab"]
    assert read("\n".join(json.dumps(body, ensure_ascii=escaped, indent=indent) for body in bodies)).objects == bodies


def test_a_resource_in_two_files_is_refused_with_both_lines(tmp_path):
    (tmp_path / "a.yaml").write_text(CLEAN, encoding="utf-8")
    (tmp_path / "b.json").write_text(f"{json.dumps(WEB)}\n{json.dumps(CONFIG_MAP)}")
    expected = f"{tmp_path}/b.json:2: ConfigMap fallback/a is given twice, first at {tmp_path}/a.yaml:1"
    assert problem(str(tmp_path)) == expected


def test_a_file_in_another_encoding_is_refused_with_its_line(tmp_path):
    (tmp_path / "a.yaml").write_text(CLEAN, encoding="cp1252", errors="ignore")
    assert "a.yaml:7: not UTF-8 text" in problem(str(tmp_path))


def test_what_is_too_large_is_refused_unread(tmp_path):
    with (tmp_path / "a.yaml").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(InvalidInput, match=r"a\.yaml: larger than 64 MiB"):
        read_documents(str(tmp_path), lambda path: pytest.fail(f"{path} was read"))
    assert problem("{" * (MAX_BYTES + 1)) == "manifests: larger than 64 MiB"


def test_all_problems_come_at_once_with_their_lines():
    text = "kind: List\nitems:\n- apiVersion: a/v1\n  kind: ElasticWeb\n  metadata: {name: a}\n"
    text += "  spec:\n    imge: a\n    port: true\n"
    assert problem(text).splitlines() == [
        "manifests:8: spec.port: must be a whole number, not true or false",
        "manifests:6: spec.singlePodQPS: is required",
        "manifests:6: spec.totalQPS: is required",
        "manifests:7: spec.imge: unknown field; did you mean 'image'?",
    ]


@pytest.mark.parametrize(
    ("manifests", "message"),
    [
        ("", "give a file, a folder, YAML text or an object"),
        ("examples/ceph/clustre.yaml", "does not exist; did you mean 'cluster.yaml'?"),
        ("~nobody-at-all/a.yaml", "does not exist"),
        ("a\0b", "does not exist"),
        ("a: caf\udce9", "manifests:1: not UTF-8 text"),
        ({**CONFIG_MAP, "data": {"a": "caf\udce9"}}, "manifests: data.a: not UTF-8 text"),
        ({**CONFIG_MAP, "data": {datetime.date(2026, 1, 2): "a"}}, "manifests: data: a key must be text"),
        ({**WEB, "spec": {"port": float("inf")}}, "spec.port: a manifest cannot hold .inf"),
        (functools.reduce(lambda inner, _: {"a": inner}, range(2000), {}), "nested more than 100"),
        (functools.reduce(lambda inner, _: [inner], range(2000), []), "nested more than 100"),
        ({"kind": "list", "items": [WEB]}, "kind: must be List"),
        ({**CONFIG_MAP, "apiVersion": "V1", "kind": "Secret"}, "data.text: is not base64"),
        ("# nothing\n---\n", "there is no object"),
        (
            [WEB, {**WEB, "apiVersion": "other/v2"}],
            "manifests[1]: ElasticWeb fallback/shop is given twice, first at manifests[0]",
        ),
        ({**WEB, "kind": "Elasticweb"}, "unknown kind; did you mean 'ElasticWeb'?"),
        ({**WEB, "apiVersion": "ceph.rook.io/v1", "kind": "CephCOSIDriver"}, "CephCOSIDriver is not supported"),
        ({**WEB, "apiVersion": "rook.io/v1", "kind": "CephCluster"}, "apiVersion: must be ceph.rook.io/v1"),
        ({**WEB, "metadata": {"name": "1shop"}}, "starting with a letter"),
        ({**WEB, "metadata": {"name": "a", "namespce": "b"}}, "did you mean 'namespace'?"),
        ({**WEB, "spec": {**SPEC, "resources": {"limits": {"memroy": "1Gi"}}}}, "did you mean 'memory'?"),
        ({**WEB, "spec": {**SPEC, "resources": {"limits": {"memory": "1GB"}}}}, "must be a quantity"),
        (
            {**WEB, "spec": {**SPEC, "resources": {"limits": {"cpu": "500m"}, "requests": {"cpu": 1}}}},
            "above the limit",
        ),
        (
            {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a"}, "data": {"a": "plain!"}},
            "data.a: is not base64",
        ),
        ({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a"}, "stringData": {"a": 1}}, "put it in quotes"),
    ],
)
def test_bad_input_is_named(manifests, message):
    assert message in problem(manifests)


def test_a_secrets_text_becomes_data():
    given = {
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {"name": "a"},
        "data": {"a": "YQ=="},
        "stringData": {"b": "é", "c": None},
    }
    assert read(given).objects[0]["data"] == {"a": "YQ==", "b": "w6k=", "c": ""}


words = st.sampled_from(
    ["apiVersion", "kind", "metadata", "name", "spec", "data", "items", "labels", "v1", "Secret", "List", "ElasticWeb"]
)
junk = st.recursive(
    st.none() | st.integers(0, 2) | words,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(words, inner),
    max_leaves=6,
)


@given(st.sampled_from([WEB, {**WEB, "apiVersion": "v1", "kind": "Secret"}]), st.dictionaries(words, junk, max_size=2))
def test_any_object_is_read_or_refused_with_its_place(base, damage):
    try:
        manifests = read({**base, **damage})
    except InvalidInput as error:
        assert str(error).startswith("manifests")  # noqa: PT017
    else:
        assert manifests.resources or manifests.objects
