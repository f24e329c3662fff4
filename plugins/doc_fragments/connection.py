# Copyright (c) 2026, the daytwo.operators contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  from_variables:
    description:
      - Take each option from its playbook variable, as the collection's roles do. For an option that has a variable,
        the task's own argument and C(module_defaults) are then ignored.
      - The variables are those of the role that runs this module. The options of the connection have none.
    type: bool
    default: false
  kubeconfig:
    description: A kubeconfig, as a path or a dictionary. Default E(KUBECONFIG), else C(~/.kube/config).
    type: raw
  context:
    description: The context to use from the kubeconfig.
    type: str
  host:
    description: The API server's URL.
    type: str
  api_key:
    description: A bearer token.
    type: str
  username:
    description: A user name for basic authentication.
    type: str
  password:
    description: A password for basic authentication.
    type: str
  client_cert:
    description: The client certificate's file.
    type: path
    aliases: [cert_file]
  client_key:
    description: The client key's file.
    type: path
    aliases: [key_file]
  ca_cert:
    description: The file of the authority that signed the server's certificate.
    type: path
    aliases: [ssl_ca_cert]
  validate_certs:
    description: Whether to verify the server's certificate.
    type: bool
    aliases: [verify_ssl]
  proxy:
    description: The URL of an HTTP or SOCKS proxy, which may hold a login. SOCKS needs PySocks and python-socks.
    type: str
  no_proxy:
    description: Hosts to reach without the proxy, separated by commas.
    type: str
  proxy_headers:
    description: Headers for the proxy.
    type: dict
    suboptions:
      proxy_basic_auth:
        description: C(user:password) for the proxy.
        type: str
      basic_auth:
        description: C(user:password) for the C(Authorization) header.
        type: str
      user_agent:
        description: The user agent.
        type: str
  persist_config:
    description: Whether to save refreshed tokens to the kubeconfig.
    type: bool
  impersonate_user:
    description: A user to act as.
    type: str
  impersonate_groups:
    description: Groups to act as.
    type: list
    elements: str
requirements:
  - Python 3.11 or later
  - The libraries in the collection's C(requirements.txt)
notes:
  - The connection options are those of C(kubernetes.core). Each can also be set as C(K8S_AUTH_) plus its name or alias
    in capitals, or once per play in C(module_defaults) under C(group/daytwo.operators.k8s).
"""
