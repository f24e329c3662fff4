"""What pods run to survey, prepare, activate or wipe disks. disk_commands.py has the usage."""

import importlib
import sys
from pathlib import Path

if __name__ == "__main__":
    # The files beside this one import each other, so their folder is loaded as a package.
    folder = Path(__file__).absolute().parent
    sys.path.append(str(folder.parent))
    importlib.import_module(folder.name + ".disk_commands").main()
