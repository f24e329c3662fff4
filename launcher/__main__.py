"""The image's entry point. It starts the warm process and ansible-operator, and schedules the work between them."""

from __future__ import annotations

import logging
import os
import shutil
import signal
import sys
import tempfile
import threading
from functools import partial
from pathlib import Path

from plugins.module_utils._core.errors import InvalidInput
from plugins.module_utils._core.objects import Json
from plugins.module_utils._kube.client import Client
from plugins.module_utils._kube.connection import Connection

from . import events, runtime
from .https import serving
from .scheduling.dispatcher import Dispatcher
from .settings import read_settings
from .warm.process import WarmProcess

_SECONDS_TO_WARM_UP = 120
# Less than the API server waits for a webhook.
_SECONDS_FOR_A_REVIEW = 4


def main() -> int:
    settings = read_settings(sys.argv[1:], os.environ)
    settings["own-namespace"] = os.environ.get("POD_NAMESPACE", "default")
    kinds = [watch["kind"] for watch in runtime.watches(settings["kinds"])]
    _set_up_logging(settings["log-level"])
    threading.excepthook = _end_the_container

    # The volume outlives a container, and with it the sockets of the one before.
    folder = Path(tempfile.gettempdir(), "daytwo")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()

    warm = WarmProcess(folder, settings, kinds)
    client = Client(Connection({}))
    dispatcher = Dispatcher(settings, kinds, warm, client)
    threading.Thread(target=dispatcher.dispatch_forever, daemon=True).start()
    events.serve(folder, dispatcher.handle)
    serving.start(settings, client, partial(_review, warm), dispatcher.render_metrics)

    # The pod is ready once ansible-operator answers, so all else must work by then.
    warm.ask({}, _SECONDS_TO_WARM_UP)
    operator = runtime.start(settings, folder)
    signal.signal(signal.SIGTERM, lambda *_arguments: operator.terminate())
    logging.info("serving %s in %s", ", ".join(kinds), ", ".join(settings["watch-namespace"]) or "every namespace")
    # It also ends when it loses the leadership. The container's end then stops every run.
    return operator.wait()


def _review(warm: WarmProcess, path: str, review: Json) -> Json:
    return dict(warm.ask({"path": path, "review": review}, _SECONDS_FOR_A_REVIEW)["review"])


def _set_up_logging(level: str) -> None:
    logging.basicConfig(level=level.upper(), format="%(asctime)s %(levelname)s %(message)s")
    # It warns of each connection beyond the size of its pool, and every watch has one.
    logging.getLogger("urllib3").setLevel(logging.ERROR)


def _end_the_container(crash: threading.ExceptHookArgs) -> None:
    """Without one of its threads the launcher would lose events. A new container is given all resources again."""
    logging.critical("a thread has crashed", exc_info=crash.exc_value)
    os._exit(1)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except InvalidInput as error:
        sys.exit(f"daytwo-operator: {error}")
