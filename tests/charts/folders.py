"""Where the tests find the chart rook-ceph-cluster."""

import os
from pathlib import Path

OUR_CHART = Path(__file__).with_name("rook-ceph-cluster")
# deploy/charts/rook-ceph-cluster in Rook's source, or a release of it that was unpacked.
ROOKS_CHART = os.environ.get("DAYTWO_ROOK_CHART")
