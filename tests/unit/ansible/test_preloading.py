"""Ansible's loader keeps no bytecode, so the action plugin has Python's own loader import the collection."""

import os
import shutil
import subprocess
import sys

from tests.lab.layout import CHECKOUT

PROGRAM = """
import sys
from ansible.plugins.loader import init_plugin_loader

init_plugin_loader()
from ansible_collections.daytwo.operators.plugins.plugin_utils._preloading import preloading

importers = list(sys.meta_path)
with preloading():
    from ansible_collections.daytwo.operators.plugins.module_utils.folder import file
assert sys.meta_path == importers
print(file.VALUE)
"""


def test_bytecode_is_kept_and_an_edit_is_seen(tmp_path):
    plugins = tmp_path / "ansible_collections/daytwo/operators/plugins"
    shutil.copytree(CHECKOUT / "plugins/plugin_utils", plugins / "plugin_utils")
    file = plugins / "module_utils/folder/file.py"
    file.parent.mkdir(parents=True)
    environment = {"PATH": os.defpath, "HOME": str(tmp_path), "ANSIBLE_COLLECTIONS_PATH": str(tmp_path)}
    for value in ("first", "the second"):
        file.write_text(f"VALUE = {value!r}\n")
        assert subprocess.check_output([sys.executable, "-c", PROGRAM], env=environment, text=True).strip() == value
    assert len(list(file.parent.glob("__pycache__/file.*.pyc"))) == 1
