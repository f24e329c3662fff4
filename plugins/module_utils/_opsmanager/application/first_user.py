"""Ops Manager's first user, whose API key every later request uses."""

from __future__ import annotations

from dataclasses import dataclass

from ..._core.errors import Refusal
from ..._core.objects import Json, Ref, encoded
from ..._engine.context import Context
from ..._engine.plan import Action
from ..._engine.safety import holds
from ..._kube.client import Client
from ..model.state import OpsManagerState
from ..security import keys
from .api import Rejected
from .calls import open_api

# The key must work from wherever the next run comes; requests through the tunnel come from the pod itself.
_EVERYWHERE = ["0.0.0.0/1", "128.0.0.0/1"]
# The API's fields, each with its key in the user's Secret.
_USER_FIELDS = {"username": "Username", "password": "Password", "firstName": "FirstName", "lastName": "LastName"}


def credentials(state: OpsManagerState) -> Json:
    """Returns the first user as the API takes it, or refuses if the spec's Secret lacks something."""
    secret = state.spec.admin_credentials
    if not secret:
        raise Refusal(f"spec.adminCredentials is required, unless the Secret {state.names.api_key} exists")
    needed_by = "spec.adminCredentials"
    return {field: state.inputs.text("Secret", secret, key, needed_by) for field, key in _USER_FIELDS.items()}


def create_if_missing(state: OpsManagerState) -> list[Action]:
    if state.names.api_key in state.keys:
        return []
    return [CreateFirstUser("create", str(state.secret_ref(state.names.api_key)), "with the first user", state)]


@dataclass(frozen=True)
class CreateFirstUser(Action):
    """Creates the user and stores its API key.

    Ops Manager shows the key once, so nothing may come between its answer and the Secret.
    """

    state: OpsManagerState

    def perform(self, context: Context) -> None:
        secret = self._secret()
        context.client.create(secret, dryRun="All")
        key = self._create_user(context).get("programmaticApiKey")
        if not key:
            raise Refusal(
                f"Ops Manager has its first user already, and the {Ref.of(secret)} with that user's API key "
                "is missing. Restore it, or make a Global Owner key under Admin > General > API Keys "
                "and store it there as publicKey and privateKey"
            )
        context.secrets.add([key["privateKey"]])
        data = encoded({"publicKey": key["publicKey"], "privateKey": key["privateKey"]})
        _create_even_if_stopped(context.client, holds.held({**secret, "data": data}))

    def _create_user(self, context: Context) -> Json:
        """Returns Ops Manager's reply. It is empty if the user exists already."""
        with open_api(self.state, context, with_key=False) as api:
            try:
                return api.request("POST", "/unauth/users", credentials(self.state), whitelist=_EVERYWHERE)
            except Rejected as error:
                if error.code != "USER_ALREADY_EXISTS":
                    raise Refusal(f"spec.adminCredentials: {error}") from None
                return {}

    def _secret(self) -> Json:
        return keys.key_secret(self.state, self.state.names.api_key)

    def before_and_after(self) -> tuple[Json, Json]:
        return {}, self._secret()


def _create_even_if_stopped(client: Client, secret: Json) -> None:
    """Creates the Secret without the check before each write: a run that was stopped meanwhile must still store it."""
    check = client.before_write
    client.before_write = lambda: None
    try:
        client.create(secret)
    finally:
        client.before_write = check
