"""Unpacks the programs that come with a request, and runs one function of them. It prints only the reply."""

import importlib
import json
import os
import sys
import tempfile
from pathlib import Path


def main() -> None:
    request = json.loads(sys.stdin.buffer.readline().decode())
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # whatever Ceph's tools print must not mix with the reply
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "programs", "recovery").mkdir(parents=True)
        for name, source in request["sources"].items():
            Path(folder, "programs", name).write_bytes(source.encode())
        sys.path.insert(0, folder)
        failed = importlib.import_module("programs.disk_tools").Failed
        function = getattr(importlib.import_module("programs.recovery." + request["program"]), request["function"])
        try:
            reply = {"result": function(**request["arguments"])}
        except (failed, OSError) as failure:
            reply = {"failure": str(failure)}
    json.dump(reply, replies)
    replies.flush()
    os._exit(0)  # an orderly disconnect from Ceph takes long


if __name__ == "__main__":
    main()
