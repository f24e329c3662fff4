import pytest

from plugins.module_utils._core.images import Images


@pytest.mark.parametrize(
    ("image", "expected"),
    [
        ("quay.io/ceph/ceph:v18.2.0", "lab/ceph:18"),
        ("quay.io/ceph/ceph:v19", "mirror.example/quay/ceph/ceph:v19"),
        ("tomcat:10", "lab/web:1"),
        ("tomcat@sha256:abc", "lab/web:1"),
        ("tomcat-native:1", "tomcat-native:1"),
    ],
)
def test_the_longest_override_wins(image, expected):
    overrides = {"quay.io/": "mirror.example/quay", "quay.io/ceph/ceph:v18*": "lab/ceph:18", "tomcat": "lab/web:1"}
    assert Images(overrides).resolve(image) == expected
