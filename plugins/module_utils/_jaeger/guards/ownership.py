"""An instance that another operator runs is left alone, unless the user asks to take it over with `adopt`."""

from __future__ import annotations

from ..._core.errors import Refusal
from ..._core.kinds import Resource
from ..._core.objects import Ref, labels_of
from .. import names
from ..model.adoption import other_operator
from ..model.state import JaegerState
from ..spec.jaeger import JaegerSpec

MAY_NOT_LIST_JAEGERS = "this user may not list jaegers.jaegertracing.io"


def refuse_unless_ours(resource: Resource[JaegerSpec], state: JaegerState) -> None:
    if state.adopts:
        _refuse_if_the_go_operator_cannot_be_told(state)
        return
    _refuse_if_labelled_for_another_operator(resource, state)
    _refuse_if_the_go_operator_made_it(state)


def _refuse_if_the_go_operator_cannot_be_told(state: JaegerState) -> None:
    if not state.may_list_custom_resources:
        raise Refusal(
            f"{MAY_NOT_LIST_JAEGERS}, so the Go operator cannot be told to leave this one alone; grant that right"
        )


def _refuse_if_labelled_for_another_operator(resource: Resource[JaegerSpec], state: JaegerState) -> None:
    operator = other_operator(labels_of(state.custom_resource or {}))
    # Once it is ours, a label in the manifest is only what the file still says.
    if not operator and not state.record.is_accepted:
        operator = other_operator(resource.labels)
    if operator:
        raise Refusal(f"its label {names.OPERATED_BY} says that {operator} operates it; {_how_to_adopt(state)}")


def _refuse_if_the_go_operator_made_it(state: JaegerState) -> None:
    if state.inherited:
        example = Ref.of(state.inherited[0])
        raise Refusal(f"the Go operator made this instance, such as its {example}; {_how_to_adopt(state)}")


def _how_to_adopt(state: JaegerState) -> str:
    return f"it is left alone. To take it over, add -e adopt={state.instance.ref.handle}"
