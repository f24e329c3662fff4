"""The ElasticWeb spec: what the user writes.

Each field is declared once. The validation, the table in the docs and the CRD are all made from this class.
"""

from __future__ import annotations

import math
from collections.abc import Iterator

from .._core.images import IMAGE_PATTERN
from .._core.spec import Finding, Section, option
from .._kube.pod_specs import Resources

USUAL_NODE_PORTS = range(30000, 32768)
MAX_INT32 = 2**31 - 1


class ElasticWebSpec(Section):
    image: str = option("The web server's image.", pattern=IMAGE_PATTERN)
    port: int = option("The node port on which the Service answers.", ge=1, le=65535)
    single_pod_qps: int = option("Queries per second that one pod can take.", alias="singlePodQPS", ge=1, le=MAX_INT32)
    total_qps: int = option("Queries per second that all pods must take.", alias="totalQPS", ge=0, le=MAX_INT32)
    container_port: int = option("The port on which the server listens.", default=8080, ge=1, le=65535)
    resources: Resources | None = option("Without it, a pod requests 100m CPU and 128Mi of memory.", default=None)

    @property
    def replicas(self) -> int:
        """The fewest pods that can take the total load."""
        return math.ceil(self.total_qps / self.single_pod_qps)

    def findings(self) -> Iterator[Finding]:
        """The checks that a field's declaration cannot express. A finding that is not fatal is a warning."""
        if self.port not in USUAL_NODE_PORTS:
            yield Finding(("port",), "is a node port, and most clusters allow only 30000 to 32767", fatal=False)
