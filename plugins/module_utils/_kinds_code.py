"""The files that the table of kinds names. Written by make docs.

Nothing loads this file. It is here because Ansible sends an ordinary module only what it finds by import statements.
"""

# pylint: disable=unused-import
# ruff: noqa: F401
from ._ceph import admission as ceph_admission
from ._ceph import component as ceph_component
from ._ceph import harmful_objects as ceph_harmful_objects
from ._ceph.doctor import examination as ceph_doctor_examination
from ._ceph.lifecycle import status as ceph_lifecycle_status
from ._ceph.services import block_pool as ceph_services_block_pool
from ._ceph.services import bucket_claim as ceph_services_bucket_claim
from ._ceph.services import client as ceph_services_client
from ._ceph.services import components as ceph_services_components
from ._ceph.services import subvolume_group as ceph_services_subvolume_group
from ._ceph.services.filesystem import step as ceph_services_filesystem_step
from ._ceph.services.object_store import step as ceph_services_object_store_step
from ._ceph.services.object_user import step as ceph_services_object_user_step
from ._ceph.spec import cluster as ceph_spec_cluster
from ._ceph.spec import footprint as ceph_spec_footprint
from ._ceph.spec.services import client as ceph_spec_services_client
from ._ceph.spec.services import filesystem as ceph_spec_services_filesystem
from ._ceph.spec.services import object_store as ceph_spec_services_object_store
from ._ceph.spec.services import pools as ceph_spec_services_pools
from ._elasticweb import component as elasticweb_component
from ._elasticweb import spec as elasticweb_spec
from ._jaeger import admission as jaeger_admission
from ._jaeger import component as jaeger_component
from ._jaeger.reports import examination as jaeger_reports_examination
from ._jaeger.reports import status as jaeger_reports_status
from ._jaeger.spec import jaeger as jaeger_spec_jaeger
from ._opsmanager import admission as opsmanager_admission
from ._opsmanager import component as opsmanager_component
from ._opsmanager.doctor import examination as opsmanager_doctor_examination
from ._opsmanager.spec import ops_manager as opsmanager_spec_ops_manager
