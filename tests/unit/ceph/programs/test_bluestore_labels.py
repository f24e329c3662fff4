"""Reading the label by which a disk is known as an OSD's."""

import struct

from hypothesis import given
from hypothesis import strategies as st

from plugins.module_utils._ceph.programs import bluestore_labels


def label(**fields):
    def text(value):
        return struct.pack("<I", len(value)) + value.encode()

    pairs = b"".join(text(key) + text(value) for key, value in fields.items())
    return (
        bluestore_labels.LABEL_MAGIC
        + b"u" * 36
        + b"\n"
        + bytes(38)
        + text("main")
        + struct.pack("<I", len(fields))
        + pairs
    )


def test_a_label_gives_identity_and_never_the_key():
    whole = label(ceph_fsid="f", osd_key="secret", ready="ready", whoami="3")
    assert bluestore_labels.parse_label(whole) == {"uuid": "u" * 36, "fsid": "f", "finished": True}
    assert not bluestore_labels.parse_label(label(ceph_fsid="f"))["finished"]
    assert bluestore_labels.parse_label(bytes(4096)) is None


@given(st.binary(max_size=200))
def test_a_damaged_label_still_marks_the_disk(rest):
    assert bluestore_labels.parse_label(bluestore_labels.LABEL_MAGIC + rest) is not None
