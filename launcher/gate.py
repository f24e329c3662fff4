"""Stands in for ansible-runner on the path of ansible-operator.

It names the event's folder to the launcher, and ends when that has answered. It starts for every event, so it
imports as little as it can.
"""

import _socket
import os
import sys

if __name__ == "__main__":
    launcher = _socket.socket(_socket.AF_UNIX)
    launcher.connect(os.path.join(os.path.dirname(sys.argv[0]), "gate"))
    # The arguments begin with `run` and the folder.
    launcher.sendall(os.fsencode(sys.argv[2]) + b"\n")
    launcher.recv(1)
