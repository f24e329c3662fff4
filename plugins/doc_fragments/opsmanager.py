# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  agent_image:
    description:
      - The image of the application database's automation agent.
      - A resource keeps the one that it was last given. An empty value clears it.
      - The monitoring agent's follows from the version of Ops Manager.
    type: str
notes:
  - Experimental. It is tested with real mongod, but has met neither the real MongoDB Agent nor the real Ops Manager.
"""
