# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  manifest_set:
    description: The name under which the cluster remembers that these manifests belong together.
    type: str
"""

    PRUNE = r"""
options:
  prune:
    description: Delete what has left O(manifest_set), through the guards of the playbook C(delete).
    type: bool
    default: false
"""
