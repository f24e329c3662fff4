"""What is reconciled next, and with what."""

import random

from launcher.events import Event
from launcher.scheduling.runs import patience_for
from launcher.scheduling.work_queue import SLOW_RUNS_AT_ONCE, WorkQueue
from plugins.module_utils._core.objects import Ref
from plugins.module_utils._kube.ownership import name_label
from plugins.module_utils._operator.reconcile.job import Answer

PASSWORD = Ref("Secret", "ns", "password")
POD = Ref("Pod", "ns", "a-123")


def jaeger(name, namespace="ns"):
    return Ref("Jaeger", namespace, name)


def queue_with(*refs, is_edited=True, is_deletion=False, places=2):
    queue = WorkQueue(places)
    for ref in refs:
        queue.submit(Event(ref, is_deletion, is_edited), 0)
    return queue


def names_of(batch):
    return [ref.name for ref in batch.refs] if batch else None


def finish(queue, batch, now, outcome="ready", seconds=600):
    batch.answers = {ref.name: Answer(ref.name, outcome, seconds) for ref in batch.refs}
    queue.finish(batch, now)


def at_rest(*refs, inputs=()):
    queue = queue_with(*refs)
    while batch := queue.take(0):
        batch.inputs.update(inputs)
        finish(queue, batch, 0)
    return queue


def test_those_of_one_kind_and_namespace_share_a_run():
    queue = queue_with(jaeger("a"), jaeger("far", "other"), Ref("ElasticWeb", "ns", "web"), jaeger("b"), places=9)
    assert [names_of(queue.take(0)) for _run in range(4)] == [["a", "b"], ["far"], ["web"], None]


def test_what_comes_during_a_run_is_the_next_batch():
    queue = queue_with(jaeger("a"))
    first = queue.take(0)
    for name in "bac":
        queue.submit(Event(jaeger(name), False, True), 1)
    assert queue.take(1) is None
    finish(queue, first, 2)
    assert names_of(queue.take(2)) == ["a", "b", "c"]


def test_a_deletion_shares_no_run_and_has_no_timer():
    queue = queue_with(jaeger("a"), jaeger("b"), is_deletion=True)
    runs = [queue.take(0), queue.take(0)]
    assert [(names_of(run), run.is_deletion) for run in runs] == [(["a"], True), (["b"], True)]
    queue.notice_change(POD, jaeger("a"), 0)
    for run in runs:
        finish(queue, run, 1, "waiting", 1)
    assert queue.take(1000) is None


def test_an_edit_goes_before_a_resync_and_not_with_it():
    queue = at_rest(jaeger("a"), jaeger("b"), jaeger("c"))
    queue.submit(Event(jaeger("c"), False, True), 601)
    edit = queue.take(601)
    finish(queue, edit, 601)
    resync = queue.take(601)
    assert [(names_of(run), run.is_edited) for run in (edit, resync)] == [(["c"], True), (["a", "b"], False)]


def test_timers_that_are_near_fall_into_one_run():
    queue = at_rest(jaeger("a"))
    for name, now in (("b", 200), ("c", 400)):
        queue.submit(Event(jaeger(name), False, True), now)
        finish(queue, queue.take(now), now)
    assert (queue.take(599), names_of(queue.take(600))) == (None, ["a", "b"])


def test_ceph_cannot_take_all_places():
    pools = [Ref("CephBlockPool", namespace, "pool") for namespace in "abc"]
    queue = queue_with(*pools)
    assert [bool(queue.take(0)) for _run in range(3)] == [True, True, False]
    queue.submit(Event(jaeger("a"), False, True), 1)
    assert names_of(queue.take(1)) == ["a"]


def test_a_pool_is_tried_again_as_soon_as_its_cluster_is_ready():
    pool, cluster = Ref("CephBlockPool", "ns", "pool"), Ref("CephCluster", "ns", "ceph")
    queue = queue_with(pool, cluster)
    of_the_pool, of_the_cluster = queue.take(0), queue.take(0)
    finish(queue, of_the_pool, 1, "refused", 600)
    finish(queue, of_the_cluster, 5, "ready", 60)
    assert queue.due(5) == [pool]
    finish(queue, queue.take(5), 6, "refused", 600)
    finish(queue, queue.take(65), 66, "ready", 60)
    assert queue.due(70) == []


def test_claims_that_hang_keep_no_cluster_from_being_healed():
    queue = queue_with(*(Ref("ObjectBucketClaim", f"team-{number}", "a") for number in range(9)))
    while run := queue.take(0):
        queue.step_aside(run)
    queue.submit(Event(Ref("CephCluster", "ns", "ceph"), False, False), 1)
    assert names_of(queue.take(1)) == ["ceph"]


def test_a_run_of_pools_gives_the_clusters_lease_back_soon():
    assert len(queue_with(*(Ref("CephBlockPool", "ns", name) for name in "abcdefg")).take(0).refs) == 5


def test_a_deletion_that_fails_is_asked_for_less_and_less_often():
    queue, seconds = WorkQueue(2), []
    for now in range(8):
        queue.submit(Event(jaeger("a"), True, False), now)
        queue.finish(run := queue.take(now), now)
        seconds.append(run.answer_for(jaeger("a")).seconds)
    assert (seconds, queue.take(1000)) == ([1, 2, 4, 8, 16, 32, 60, 60], None)


def test_a_batch_that_is_broken_up_again_is_given_more_time():
    queue, seconds = queue_with(jaeger("a"), jaeger("b")), []
    for now in range(3):
        run = queue.take(now)
        seconds.append(patience_for(run).in_a_shared_run)
        run.was_broken_up = True
        queue.finish(run, now)
    assert seconds == [6, 12, 24]


def test_a_change_queues_the_owner_and_the_readers_alone():
    long_name = "x" * 100
    queue = at_rest(jaeger("a"), jaeger(long_name), inputs=[PASSWORD])
    assert not queue.notice_change(Ref("Secret", "other", "password"), None, 5)
    assert not queue.notice_change(POD, jaeger("unknown"), 5)
    assert queue.notice_change(POD, jaeger(name_label(long_name)), 5)
    assert queue.due(5) == [jaeger(long_name)]
    assert queue.notice_change(PASSWORD, None, 5)
    assert len(queue.due(5)) == 2


def test_a_secret_that_changes_after_a_run_has_read_it_gives_another_run():
    queue = queue_with(jaeger("a"))
    run = queue.take(0)
    run.inputs.add(PASSWORD)
    queue.notice_change(PASSWORD, None, 0.1)
    finish(queue, run, 0.2)
    assert (queue.take(0.3), names_of(queue.take(0.5))) == (None, ["a"])


def test_the_one_that_a_run_hung_on_runs_apart_until_it_is_quick_again():
    queue = queue_with(jaeger("a"), jaeger("b"), jaeger("c"), places=1)
    broken = queue.take(0)
    broken.slow_ones, broken.was_broken_up = {"a"}, True
    queue.finish(broken, 6)
    slow, others = queue.take(6), queue.take(6)
    assert (names_of(slow), names_of(others), others.is_edited) == (["a"], ["b", "c"], True)
    finish(queue, slow, 7)
    finish(queue, others, 7)
    assert names_of(queue.take(607)) == ["a", "b", "c"]


def test_slow_runs_give_their_places_up_but_are_bounded():
    queue = queue_with(*(jaeger("a", namespace) for namespace in "abcdef"), places=1)
    while run := queue.take(0):
        queue.step_aside(run)
    assert len(queue.running) == 1 + SLOW_RUNS_AT_ONCE


def test_a_run_that_dies_is_tried_again_less_and_less_often_and_then_for_each_alone():
    queue = queue_with(jaeger("a"), jaeger("b"))
    now, runs = 0, []
    for _attempt in range(4):
        while run := queue.take(now):
            runs.append((now, names_of(run)))
            queue.finish(run, now)
        now = queue.next_due_after(now)
    assert runs == [(0, ["a", "b"]), (1, ["a", "b"]), (3, ["a"]), (3, ["b"]), (7, ["a"]), (7, ["b"])]


def test_no_event_is_lost_and_no_resource_is_in_two_runs():
    chance = random.Random(17)
    refs = [Ref(kind, namespace, name) for kind in ("Jaeger", "CephClient") for namespace in "xy" for name in "abc"]
    queue, unserved = WorkQueue(2), set()
    for now in range(3000):
        if now < 2500 and chance.random() < 0.5:
            unserved.add(ref := chance.choice(refs))
            queue.submit(Event(ref, chance.random() < 0.1, chance.random() < 0.5), now)
        while run := queue.take(now):
            unserved -= set(run.refs)
        running = [ref for run in queue.running for ref in run.refs]
        assert len(running) == len(set(running))
        if queue.running and chance.random() < 0.6:
            run = chance.choice(queue.running)
            run.slow_ones = {ref.name for ref in run.refs if chance.random() < 0.1}
            finish(queue, run, now, chance.choice(["ready", "gone", "alone", "failed", "refused"]))
    assert unserved == set()
