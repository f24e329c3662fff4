# Written by make docs.
from ..plugin_utils._opsmanager_action import ActionModule

__all__ = ["ActionModule"]
