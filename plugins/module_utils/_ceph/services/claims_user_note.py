"""The note in Ceph that says which bucket claim an S3 user belongs to, if Rook has named that user.

The claim's record is no proof, since whoever may write Secrets in its namespace could name any user there.
"""

from __future__ import annotations

from ..._core.errors import NotNow
from ..._core.objects import Json, Ref
from ..._engine.plan import Action
from ..model.admin import ENOENT, Admin, CephCommands, Reply, mon
from ..record.service import BucketBinding


def question(binding: BucketBinding) -> Json:
    return mon("config-key get", key=_config_key(binding))


def names_the_claim(reply: Reply, claim: Ref) -> bool:
    if reply.code not in (0, ENOENT):
        raise NotNow(f"Ceph to answer ({reply.message})")
    return reply.output == claim.handle


def storing(admin: Admin, binding: BucketBinding, claim: Ref) -> Action:
    command = mon("config-key set", claim.handle, key=_config_key(binding))
    return CephCommands("store", f"whose the S3 user {binding.user} is", "", admin, [command])


def _config_key(binding: BucketBinding) -> str:
    return f"daytwo/s3-user-claim/{binding.store}/{binding.user}"
