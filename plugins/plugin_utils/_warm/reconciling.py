"""The order of a reconcile: a look, a playbook if there is work, and for Ceph perhaps a heal."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from ...module_utils._core.objects import Json
from ...module_utils._jaeger.kinds import JAEGER
from ...module_utils._kube.connection import Connection
from ...module_utils._operator.reconcile.finish import FinishReconcile
from ...module_utils._operator.reconcile.job import Job, Outcome
from ...module_utils._operator.reconcile.start import StartReconcile
from ...module_utils._playbooks import runs
from ...module_utils._playbooks.contents import MODULES_OF_PARTS
from .._action import begin_as_a_new_playbook
from .plays import Plays
from .run import Run

_PARTS_THAT_HEAL = ("ceph_cluster", "ceph_csi_drivers")


class Reconcile:
    def __init__(self, plays: Plays, before_a_playbook: Callable[[], None]) -> None:
        self._plays = plays
        self._before_a_playbook = before_a_playbook
        self._journal = begin_as_a_new_playbook()
        self._connection = Connection({})

    def carry_out(self, job: Job) -> None:
        if job.is_edited or job.finalizing:
            finished = self._with_a_playbook(job)
        else:
            finished = self._with_a_look(job)
            with_work = [answer["name"] for answer in finished["answers"] if answer["outcome"] == Outcome.HAS_WORK]
            if with_work:
                finished = self._with_a_playbook(replace(job, names=with_work))
        if finished["needs_healing"]:
            self._heal(job)

    def _with_a_look(self, job: Job) -> Json:
        run = Run(job, self._journal, self._connection)
        started = run.start(StartReconcile(), job=vars(job))
        if started["sweep"]:
            run.look(["jaeger_sidecars"])
        for part in started["parts"]:
            run.look(MODULES_OF_PARTS[part])
        return run.finish(FinishReconcile(), crashed=run.has_crashed)

    def _with_a_playbook(self, job: Job) -> Json:
        run = Run(job, self._journal, self._connection)
        started = run.start(StartReconcile(), job=vars(job), expects_work=True)
        has_ended_well = True
        if started["sweep"] or started["kinds"]:
            self._before_a_playbook()
            applies_jaegers = job.kind == JAEGER.name and not job.finalizing
            idle_modules = run.those_with_no_concern(MODULES_OF_PARTS["jaeger"]) if applies_jaegers else []
            has_ended_well = self._plays.run(job.kind, job.finalizing, run.variables, idle_modules)
        return run.finish(FinishReconcile(), crashed=not has_ended_well)

    def _heal(self, job: Job) -> None:
        """Heals a Ceph cluster by the spec that it last accepted, with none of the resource's consent."""
        look = self._run_by_the_accepted_spec(job)
        has_work = any(look.look(MODULES_OF_PARTS[part]) for part in _PARTS_THAT_HEAL)
        if not has_work:
            return
        run = self._run_by_the_accepted_spec(job)
        self._before_a_playbook()
        self._plays.run(job.kind, False, run.variables)
        run.finish(runs.FinishRun())

    def _run_by_the_accepted_spec(self, job: Job) -> Run:
        run = Run(job, self._journal, self._connection)
        run.start(runs.StartRun(), manifests="", target_namespace=job.namespace, use_accepted_specs=True)
        return run
