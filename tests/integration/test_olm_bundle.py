"""The bundles and the catalog, before the Operator Framework's validators and OLM's schema."""

import json
import shutil
import subprocess

import pytest
import yaml

from tests.integration.support import eventually, get, install_schemas, peer_data
from tests.lab import go_programs
from tests.lab.layout import CHECKOUT
from tests.lab.processes import kubectl
from tests.tools.packaging.releases import PACKAGES

pytestmark = pytest.mark.long
for_each_package = pytest.mark.parametrize("package", PACKAGES, ids=lambda package: package.component)
BUNDLES = CHECKOUT / "bundle"


def tool(name, *arguments):
    return subprocess.run(
        [go_programs.built("olm-tools") / name, *arguments], capture_output=True, text=True, check=False
    )


def validators_errors(bundle):
    """The tool ends with status 0 whatever it finds."""
    said = tool("operator-verify", "manifests", "--object_validate", "--operatorhub_validate", bundle).stderr
    return [line for line in said.splitlines() if "level=warning" not in line]


def provided_by(entry):
    properties = [each for each in entry["properties"] if each["type"] in ("olm.gvk", "olm.package")]
    return sorted(json.dumps(each, sort_keys=True) for each in properties)


@for_each_package
def test_a_bundle_passes_the_validators(package, tmp_path):
    assert validators_errors(BUNDLES / package.name) == []
    broken = shutil.copytree(BUNDLES / package.name, tmp_path / "bundle")
    (broken / f"manifests/{package.kinds[0].crd_name}.yaml").unlink()
    assert "not found in bundle" in "".join(validators_errors(broken))


def test_the_catalog_is_valid():
    checked = tool("opm", "validate", CHECKOUT / "catalog")
    assert checked.returncode == 0, checked.stderr


@for_each_package
def test_the_catalog_says_what_a_bundle_provides(package):
    rendered = json.loads(tool("opm", "render", BUNDLES / package.name).stdout)
    entry = yaml.safe_load((CHECKOUT / "catalog" / package.name / f"v{package.version}.yaml").read_text())
    assert (entry["name"], provided_by(entry)) == (rendered["name"], provided_by(rendered))


def test_the_api_server_takes_the_bundles_their_examples_and_upstreams():
    install_schemas("olm-clusterserviceversion")
    ours = []
    for package in PACKAGES:
        kubectl("create", "--filename", str(BUNDLES / package.name / "manifests"))
        ours += json.loads(
            get("default", "clusterserviceversion", package.csv_name)["metadata"]["annotations"]["alm-examples"]
        )
    eventually(lambda: kubectl("wait", "--for=condition=Established", "crd", "--all"))
    kinds = {each["spec"]["names"]["kind"] for each in get("", "crds")["items"]}
    files = sorted(peer_data("peer-examples").glob("*/*.yaml"))
    theirs = [
        body for file in files for body in yaml.safe_load_all(file.read_text()) if body and body.get("kind") in kinds
    ]
    assert len(theirs) > 30
    refused = []
    for body in (*ours, *theirs):
        named = {**body, "metadata": {"name": "example"}}
        if not kubectl("create", "--dry-run=server", "--filename=-", stdin=json.dumps(named), check=False):
            refused.append(body["metadata"]["name"])
    assert refused == []
