import itertools

import pytest

from tests.lab import images, lifecycle, mesh

pytest.register_assert_rewrite(
    "tests.integration.support",
    "tests.integration.ceph_support",
    "tests.integration.crashes",
    "tests.integration.csi_support",
    "tests.integration.doctor_support",
    "tests.integration.guest_disks",
    "tests.integration.plan_check",
    "tests.integration.recovery_support",
    "tests.integration.rook_support",
    "tests.integration.jaeger_support",
    "tests.integration.operator_support",
    "tests.integration.opsmanager_support",
)
_ports = itertools.count(31000)


@pytest.fixture(scope="module", autouse=True)
def lab(request):
    """Each file starts with a fresh cluster and blank disks."""
    name = request.node.path.name
    by_word = {"jaeger": images.JAEGER, "opsmanager": images.MONGODB, "etcd": [images.ETCD]}
    by_word |= {word: [images.OPERATOR_BASE] for word in ("operator_with", "installer", "olm_packages")}
    extra = [image for word, needed in by_word.items() if word in name for image in needed]
    (mesh if "several_clusters" in name else lifecycle).up((*images.BASE, *extra))


@pytest.fixture
def port():
    return next(_ports)


@pytest.fixture
def namespace(port):
    return f"test-{port}"
