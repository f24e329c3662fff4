"""AWX's jobs against the lab, with a service account's token for a credential."""

import json

from tests.lab.layout import API_SERVER, RUN, SETTINGS
from tests.lab.processes import kubectl
from tests.tools.awx_jobs import Awx, Credential


def awx_for(namespace, folder, binding, role):
    kubectl("create", "namespace", namespace)
    kubectl("-n", namespace, "create", "serviceaccount", "awx")
    kubectl("-n", namespace, "create", binding, "awx", f"--clusterrole={role}", f"--serviceaccount={namespace}:awx")
    token = kubectl("-n", namespace, "create", "token", "awx", "--duration=2h").strip()
    job_vars = {**json.loads((SETTINGS / "vars.yml").read_text()), "wait_timeout": 200}
    return Awx(folder, Credential(API_SERVER, token, (RUN / "ca.crt").read_text()), job_vars)
