"""The steps of a MongoDBOpsManager, in the order of playbooks/tasks/opsmanager_steps.yml."""

from __future__ import annotations

from typing import Any

from .._engine.step import Step
from .steps.acceptance import InstanceStep
from .steps.appdb import AppDbStep
from .steps.application import ApplicationStep
from .steps.backup import BackupStep
from .steps.monitoring import MonitoringStep

STEPS: tuple[Step[Any, Any], ...] = (InstanceStep(), AppDbStep(), ApplicationStep(), MonitoringStep(), BackupStep())
