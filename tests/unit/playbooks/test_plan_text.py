"""How a plan reads."""

from markdown_it import MarkdownIt

from plugins.module_utils._core.objects import Ref
from plugins.module_utils._engine.review.cluster_identity import ClusterIdentity
from plugins.module_utils._engine.review.effects import Effect
from plugins.module_utils._engine.review.entries import Entry
from plugins.module_utils._engine.review.fields import changed_fields
from plugins.module_utils._engine.review.resource_plan import ResourcePlan
from plugins.module_utils._playbooks.plans.document import InputDigest, PlanDocument
from plugins.module_utils._playbooks.plans.field_lines import field_lines
from plugins.module_utils._playbooks.plans.text import as_markdown, as_text

CEPH = Ref("CephCluster", "ns", "c")


def document(*resources):
    return PlanDocument("now", ClusterIdentity("https://a", "", ""), InputDigest("", ""), list(resources), [], [])


def pod(image, memory="4Gi", digest="a", **more):
    main = {"name": "osd", "image": image, "resources": {"limits": {"memory": memory}}, **more}
    spec = {"containers": [main], "initContainers": [{"name": "activate", "image": image}]}
    return {"spec": {"template": {"metadata": {"annotations": {"daytwo.io/template": digest}}, "spec": spec}}}


def restart(number, after):
    fields = tuple(changed_fields(pod("ceph:18"), after))
    return Entry(Effect.RESTARTED, "restart", f"Deployment ns/osd-{number}", "its pod changes", fields=fields)


def test_what_changes_on_twelve_osds_is_shown_once_and_the_dangerous_comes_first():
    entries = [
        Entry(Effect.BOOKKEEPING, "store", "that the flag noout is ours"),
        Entry(Effect.CHANGED, "set", "the flag noout"),
        *(restart(number, pod("ceph:19", "6Gi" if number < 2 else "4096Mi", "b")) for number in range(12)),
        Entry(Effect.DESTROYED, "purge", "osd.12"),
    ]
    new = ResourcePlan(Ref("ConfigMap", "ns", "new"), [Entry(Effect.CREATED, "create", "ConfigMap ns/new")])
    assert as_text(document(new, ResourcePlan(CEPH, entries))).splitlines() == [
        "CephCluster ns/c",
        "-   purge osd.12",
        "!   restart 12 Deployments (its pod changes): osd-0, osd-1, osd-2, osd-3, osd-4, osd-5, osd-6, osd-7, "
        "osd-8, osd-9,",
        "!       osd-10, osd-11",
        "      pod.containers[*].image: ceph:18 -> ceph:19",
        "      pod.containers[osd].resources.limits.memory (on osd-0, osd-1): 4Gi -> 6Gi",
        "~   set the flag noout",
        "",
        "Ordinary objects",
        "+   create ConfigMap ns/new",
        "",
        "Plan: 1 to create, 1 to change, 12 to restart, 1 to destroy.",
    ]


def test_a_value_that_differs_for_each_takes_one_line():
    fields = {f"osd-{number}": changed_fields({"disk": "a"}, {"disk": f"sd{number}"}) for number in range(12)}
    assert field_lines(fields) == ["disk (differs for each; on osd-0): a -> sd0"]


def test_the_difference_at_the_end_of_a_long_value_is_not_cut_off():
    (line,) = field_lines({"": changed_fields({"url": "x" * 300 + "old"}, {"url": "x" * 300 + "new"})})
    assert "xold -> " in line
    assert line.endswith("xnew")


def test_items_go_by_their_names_and_a_new_order_is_a_change():
    first, second = {"name": "a", "value": "1"}, {"name": "b", "value": "2"}
    assert changed_fields({"env": [second]}, {"env": [first, second]}) == [(("env", "[a]"), None, first)]
    assert changed_fields({"env": [first, second]}, {"env": [second, first]}) == [
        (("env", "(order)"), "[a][b]", "[b][a]")
    ]


def test_users_text_can_neither_pass_for_a_line_nor_end_the_markdown_block():
    text = "x\n```\n# Plan: nothing to change.\x1b[2J"
    fields = tuple(changed_fields({"data": {"a": "1"}}, {"data": {"a": text, text: "1"}}))
    change = Entry(Effect.CHANGED, "update", "ConfigMap ns/c", fields=fields)
    plan = document(ResourcePlan(Ref("ConfigMap", "ns", "c"), [change]))
    assert [line.isprintable() for line in as_text(plan).split("\n")] == [True] * 6
    assert [token.type for token in MarkdownIt().parse(as_markdown(plan))][3:] == ["fence"]


def test_markdown_fits_into_a_comment_and_keeps_what_is_destroyed():
    refs = [Ref("ConfigMap", "ns", f"new-{number}") for number in range(3000)]
    creations = [ResourcePlan(ref, [Entry(Effect.CREATED, "create", str(ref))]) for ref in refs]
    markdown = as_markdown(document(*creations, ResourcePlan(CEPH, [Entry(Effect.DESTROYED, "purge", "osd.1")])))
    assert len(markdown) < 65_536
    assert ("purge osd.1" in markdown, "is cut off here" in markdown) == (True, True)
