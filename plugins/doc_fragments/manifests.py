# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  manifests:
    description:
      - A file or folder on the controller, YAML text, an object, or a list of those. A relative path starts from the
        folder in which Ansible was started.
      - Or the reference that M(daytwo.operators.run_start) returned.
      - A Flux HelmRelease or an Argo CD Application of the chart C(rook-ceph-cluster) is rendered with C(helm), and
        what is encrypted with SOPS is decrypted with C(sops), both on the controller.
      - Required, unless O(ceph_chart_values) is given or the module says what it does without.
    type: raw
    aliases: [definition]
  target_namespace:
    description: For manifests that name none. Default is the context's, else C(default).
    type: str
  ceph_chart_values:
    description:
      - Values of the chart C(rook-ceph-cluster), as a file, YAML text, a mapping, or a list of those. A later one wins.
      - They need O(ceph_chart), unless O(manifests) has a release of that chart, over whose values they are then laid.
    type: raw
  ceph_chart:
    description:
      - The chart as Helm takes it, which is a folder, a C(.tgz), C(REPO/NAME) or an C(oci://) address. It wins over a
        release's own source.
      - Default is the variable of the same name.
    type: str
  ceph_chart_version:
    description:
      - The exact version of the chart to fetch. It wins over a release's own, and is needed where that is a range.
      - Default is the variable of the same name.
    type: str
  flux_variables:
    description:
      - The values for Flux's C(${NAME}), as a mapping, or as files with a mapping, a ConfigMap or a Secret.
      - Default is the variable of the same name.
    type: raw
"""
