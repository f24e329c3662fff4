"""The record of an ElasticWeb: what a later run must know, and cannot observe."""

from __future__ import annotations

from .._engine.record import Record


class WebRecord(Record):
    """It has only the keys that every record has. A kind that must remember more declares each as a `Key` here."""

    @property
    def accepted_single_pod_qps(self) -> int:
        """The accepted spec's `singlePodQPS`, or 0 if the record is lost."""
        return int(self.spec.get("singlePodQPS", 0))

    @property
    def accepted_total_qps(self) -> int:
        return int(self.spec["totalQPS"])
