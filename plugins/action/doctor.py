# Written by make docs.
from ..plugin_utils._action import ActionModule

__all__ = ["ActionModule"]
