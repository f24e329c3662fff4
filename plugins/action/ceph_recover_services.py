# Written by make docs.
from ..plugin_utils._ceph_action import ActionModule

__all__ = ["ActionModule"]
