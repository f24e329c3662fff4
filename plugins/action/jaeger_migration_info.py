# Written by make docs.
from ..plugin_utils._jaeger_action import ActionModule

__all__ = ["ActionModule"]
