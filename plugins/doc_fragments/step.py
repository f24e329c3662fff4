# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options: {}
attributes:
  check_mode:
    description: Returns the plan of a real run, and writes nothing.
    support: full
  diff_mode:
    description: Shows before and after for each action, with secret values hidden.
    support: full
"""

    INFO = r"""
options: {}
attributes:
  check_mode:
    description: It changes no resource, so check mode makes no difference.
    support: full
  diff_mode:
    description: There is no difference to show.
    support: none
"""

    IMAGES = r"""
options:
  image_overrides:
    description:
      - From an image name or glob to the image to run instead. A key that ends in C(/) swaps only that prefix. The
        longest key wins.
      - A resource in a cluster keeps the overrides that it was last given. V({}) clears them.
    type: dict
  image_pull_secrets:
    description:
      - Secrets to pull the images with.
      - A resource in a cluster keeps those that it was last given. V([]) clears them.
    type: list
    elements: str
"""

    ADOPT = r"""
options:
  adopt:
    description: Objects to take over although someone else made them, each as C(Kind/NAMESPACE/NAME) or C(Kind/NAME).
    type: list
    elements: str
    default: []
"""

    WAITING = r"""
options:
  wait_ready:
    description: With V(false), do what is possible now and return, not ready, instead of waiting.
    type: bool
    default: true
  wait_timeout:
    description: Seconds without progress after which a wait fails.
    type: int
    default: 900
"""

    CONFIRM = r"""
options:
  confirm_delete:
    description: Resources to delete although they hold data or are in use, each as C(Kind/NAMESPACE/NAME).
    type: list
    elements: str
    default: []
"""

    CONFIRM_CHANGE = r"""
options:
  confirm_change:
    description:
      - Resources to change although the change loses data or puts it out of reach, each as C(Kind/NAMESPACE/NAME).
      - The variable of the same name is used where this is not given.
    type: list
    elements: str
    default: []
"""

    STATE = r"""
options:
  state:
    description: Whether the objects should exist.
    type: str
    choices: [present, absent]
    default: present
"""
