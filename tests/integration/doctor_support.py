"""Asking the doctor, and doing as it says."""

import shlex
import tarfile

from tests.integration.plan_check import play
from tests.integration.support import eventually, ok
from tests.lab.playbooks import start

# Also while a node is dead or Ceph has no quorum.
LONGEST_SECONDS = 75


def findings(**variables):
    run = ok(play("doctor", **variables))
    assert run.requests, "the audit log shows nothing, so it proves nothing"
    assert run.writes == []
    assert run.seconds < LONGEST_SECONDS
    return run.stats["daytwo_findings"]


def codes(found):
    return [finding["code"] for finding in found]


def only_finding(code, seconds=120, saying="", **variables):
    """Waits until the doctor has this finding and no other, with these words anywhere in it."""

    def look():
        found = findings(**variables)
        assert codes(found) == [code], found
        assert saying in str(found), found
        return found[0]

    return eventually(look, seconds)


def assert_no_finding(seconds=180, **variables):
    def look():
        assert findings(**variables) == []
        return True

    eventually(look, seconds)


def follow(finding, words, *more):
    """Runs the finding's command that has these words, exactly as it is printed."""
    (command,) = [remedy["command"] for remedy in finding["remedies"] if words in remedy["command"]]
    return start([*shlex.split(command), *more]).finish()


def unpacked(bundle):
    """The text of each file in a support bundle, by its name."""
    with tarfile.open(bundle) as archive:
        return {each.name.partition("/")[2]: archive.extractfile(each).read().decode() for each in archive}
