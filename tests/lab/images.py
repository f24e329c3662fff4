"""Building the lab's images, and one containerd store that all nodes share."""

from __future__ import annotations

import hashlib
import inspect
import json
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from . import brought_images, go_programs, programs
from .layout import CACHE, IMAGE_STORE, PROGRAMS, RECIPES, SOURCE
from .processes import SEARCH_PATH, run, say, wait_until

PAUSE = "localhost/lab/pause:1"
CEPH_PACKAGES = (
    "ceph-mon,ceph-mgr,ceph-osd,ceph-mds,radosgw,ceph-common,ceph-volume,ceph-mgr-dashboard,"
    "python3-packaging,udev,mount"
)
# Trixie's own builds of these use PyO3, which cannot load in the manager's sub-interpreters.
WHEELS_WITHOUT_PYO3 = ("bcrypt==3.2.2", "cryptography==3.3.2", "pyOpenSSL==20.0.1", "six==1.17.0")
SERVE = 'trap "exit 0" TERM; httpd -f -p 8080 -h /www & wait'
SNAPSHOTTER = "io.containerd.snapshotter.v1.overlayfs"
STAND_INS = SOURCE.parent / "stand_ins"
_BOOTSTRAP = threading.Lock()


def _busybox(root: Path, page: str) -> None:
    for folder in ("bin", "www", "tmp"):
        (root / folder).mkdir(parents=True)
    shutil.copy("/bin/busybox", root / "bin")
    for applet in set(run("/bin/busybox", "--list").split()) - {"busybox"}:
        (root / "bin" / applet).symlink_to("busybox")
    (root / "www/index.html").write_text(page)


def debian(root: Path, suite: str, packages: str) -> None:
    run(
        *("unshare", "--mount", "mmdebstrap", "--variant=apt", f"--include={packages}"),
        "--keyring=/usr/share/keyrings/debian-archive-keyring.gpg",
        '--aptopt=Acquire::Check-Valid-Until "false"',
        '--aptopt=Acquire::Retries "5"',
        "--dpkgopt=force-unsafe-io",
        "--dpkgopt=path-exclude=/usr/share/doc/*",
        "--dpkgopt=path-exclude=/usr/share/locale/*",
        *(suite, root),
    )


def _add_wheels(root: Path, wheels: tuple[str, ...]) -> None:
    run(
        *(sys.executable, "-m", "pip", "install", "--no-deps", "--no-compile", "--only-binary=:all:", *wheels),
        *("--upgrade", f"--target={root}/usr/lib/python3/dist-packages"),
    )


def _debian_with_ceph(root: Path, suite: str, wheels: tuple[str, ...] = ()) -> None:
    debian(root, suite, CEPH_PACKAGES)
    if wheels:
        _add_wheels(root, wheels)


def _go_program(root: Path, recipe: str, program: str, fingerprint: str) -> None:
    """`fingerprint` only makes the image's name change with the recipe."""
    (root / "tmp").mkdir(parents=True)
    (root / "tmp").chmod(0o1777)
    shutil.copy(go_programs.built(recipe) / program, root / program)


def _cassandra_schema(root: Path, fingerprint: str) -> None:
    """Jaeger's own scripts, on Debian with cqlsh."""
    debian(root, "bookworm", "python3")
    _add_wheels(
        root, ("cqlsh==6.2.1", "cassandra-driver==3.29.2", "six==1.17.0", "wcwidth==0.2.13", "geomet==0.2.1.post1")
    )
    scripts = go_programs.source("jaeger", "github.com/jaegertracing/jaeger") / "internal/storage/v1/cassandra/schema"
    shutil.copytree(scripts, root / "cassandra-schema")
    (cqlsh := root / "opt/cassandra/bin/cqlsh").parent.mkdir(parents=True)
    cqlsh.write_text('#!/bin/sh\nHOME=/tmp exec python3 -m cqlshlib "$@"\n')
    run("chmod", "-R", "a+rx", root / "cassandra-schema", cqlsh)


def _debian_with_python(root: Path) -> None:
    """Several images start from it, so it is bootstrapped once."""
    with _BOOTSTRAP:
        if not (base := CACHE / "build/debian-with-python").exists():
            debian(base, "trixie", "python3,libnss-wrapper")
    run("cp", "--archive", base, root)


def _mongod(root: Path, version: str, fingerprint: str) -> None:
    _debian_with_python(root)
    prefix = programs.from_conda_forge(f"mongodb-{version}", CACHE / "build" / f"mongodb-{version}")
    (root / "opt/mongodb/bin").mkdir(parents=True)
    shutil.copy(prefix / "bin/mongod", root / "opt/mongodb/bin")
    shutil.copytree(prefix / "lib", root / "opt/mongodb/lib", symlinks=True, ignore=shutil.ignore_patterns("*.a"))
    (root / "usr/bin/mongod").symlink_to("/opt/mongodb/bin/mongod")


def _etcd(root: Path, fingerprint: str) -> None:
    _debian_with_python(root)
    for program in ("etcd", "etcdctl"):
        shutil.copy(PROGRAMS / "bin" / program, root / "usr/bin")


def _stand_ins(root: Path, fingerprint: str) -> None:
    """One image for MongoDB's agent, its Ops Manager and their two init images."""
    _debian_with_python(root)
    _add_wheels(root, ("pymongo==4.20.3", "dnspython==2.9.2"))
    packages = root / "usr/lib/python3/dist-packages"
    shutil.copytree(STAND_INS, packages / "stand_ins", ignore=shutil.ignore_patterns("__pycache__"))
    run("chroot", root, "python3", "-m", "compileall", "-q", f"/{packages.relative_to(root)}")
    pod_tool = f"#!/usr/bin/python3 -S\n{(STAND_INS / 'pod_tools.py').read_text()}"
    health = "exec 3<>/dev/tcp/127.0.0.1/$HEALTH_ENDPOINT_PORT"
    scripts = {
        "agent/mongodb-agent": 'exec python3 -m stand_ins.agent "$@"',
        "scripts/docker-entry-point.sh": "exec python3 -m stand_ins.ops_manager",
        "scripts/backup-daemon-liveness-probe.sh": "grep -q ops_manager /proc/1/cmdline",
        "scripts/backup-daemon-readiness-probe": health,
        "mongodb-ops-manager/bin/mongodb-mms": '[[ "$1" =~ ^stop_(mms|backup_daemon)$ ]]',
    }
    files = {name: f"#!/bin/bash\n{line}\n" for name, line in scripts.items()}
    for name, text in (
        files | dict.fromkeys(("probes/readinessprobe", "probes/version-upgrade-hook"), pod_tool)
    ).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
        (root / name).chmod(0o755)


def _operator_base(root: Path, fingerprint: str) -> None:
    """In place of the Operator SDK's image: its program, with the releases of Ansible and the client that it has."""
    _debian_with_python(root)
    packages = root / "usr/lib/python3/dist-packages"
    version = next((root / "usr/lib").glob("python3.*")).name.removeprefix("python")
    run(
        *(sys.executable, "-m", "pip", "install", "--no-deps", "--no-compile", "--only-binary=:all:"),
        *(f"--python-version={version}", f"--target={packages}", f"--requirement={RECIPES}/operator-base.lock"),
    )
    for program in ("ansible-playbook", "ansible-runner"):
        script = (packages / "bin" / program).read_text().partition("\n")[2]
        (root / "usr/bin" / program).write_text(f"#!/usr/bin/python3\n{script}")
        (root / "usr/bin" / program).chmod(0o755)
    shutil.copy(go_programs.built("ansible-operator") / "ansible-operator", root / "usr/bin")
    shutil.copy("/usr/bin/tini-static", root / "tini")
    with (root / "etc/passwd").open("a") as users:
        users.write("ansible:x:1001:0::/opt/ansible:/sbin/nologin\n")
    (root / "opt/ansible").mkdir()
    run("chroot", root, "python3", "-m", "compileall", "-q", "-j2", f"/{packages.relative_to(root)}", check=False)


@dataclass(frozen=True)
class Image:
    name: str
    fill: Callable[[Path], None]
    command: tuple[str, ...] = ("bash",)
    stands_for: str = ""
    # With a user, the command is the entry point, as in Jaeger's own images.
    user: str = ""

    @property
    def archive(self) -> Path:
        """Named by the recipe, so that a changed recipe is built again."""
        assert isinstance(self.fill, partial)
        recipe = repr((self.name, inspect.getsource(self.fill.func), self.fill.keywords, self.command, CEPH_PACKAGES))
        return CACHE / "images" / f"{hashlib.sha256(recipe.encode()).hexdigest()[:16]}.tar"


BASE = (
    Image(
        "localhost/lab/ceph:18",
        partial(_debian_with_ceph, suite="trixie", wheels=WHEELS_WITHOUT_PYO3),
        stands_for="quay.io/ceph/ceph:v18*",
    ),
    Image("localhost/lab/ceph:20", partial(_debian_with_ceph, suite="forky"), stands_for="quay.io/ceph/ceph:v20*"),
    Image("localhost/lab/web:1", partial(_busybox, page="Hello from the lab\n"), ("sh", "-c", SERVE), "tomcat*"),
    Image("localhost/lab/web:2", partial(_busybox, page="Hello again\n"), ("sh", "-c", SERVE)),
    Image(PAUSE, partial(_busybox, page=""), ("sleep", "2147483647")),
)


def _jaeger(upstream: str, program: str, version: str, recipe: str = "jaeger") -> Image:
    fill = partial(_go_program, recipe=recipe, program=program, fingerprint=go_programs.fingerprint(recipe))
    return Image(f"localhost/lab/{upstream}:{version}", fill, (f"/{program}",), f"jaegertracing/{upstream}", "10001")


_V1_PROGRAMS = ("collector", "query", "ingester", "es-index-cleaner", "es-rollover")
JAEGER = (
    _jaeger("jaeger", "jaeger", "2.12.0"),
    _jaeger("all-in-one", "all-in-one", "1.75.0"),
    *(_jaeger(f"jaeger-{program}", program, "1.75.0") for program in _V1_PROGRAMS),
    _jaeger("jaeger-agent", "agent", "1.62.0", "jaeger-agent"),
    Image(
        "localhost/lab/jaeger-cassandra-schema:1.75.0",
        partial(_cassandra_schema, fingerprint=go_programs.fingerprint("jaeger")),
        ("/cassandra-schema/docker.sh",),
        "jaegertracing/jaeger-cassandra-schema",
        "65532",
    ),
)


def _fingerprint(*files: Path) -> str:
    return hashlib.sha256(b"".join(map(Path.read_bytes, sorted(files)))).hexdigest()


MONGODB_VERSIONS = ("7.0.34", "8.0.23")
MONGODB = (
    Image(
        "localhost/lab/mongodb-stand-ins:1",
        partial(_stand_ins, fingerprint=_fingerprint(*STAND_INS.glob("*.py"))),
        ("cp", "-r", "/scripts/.", "/opt/scripts"),
        "quay.io/mongodb/*",
        "2000",
    ),
    *(
        Image(
            f"localhost/lab/mongod:{version}",
            partial(_mongod, version=version, fingerprint=_fingerprint(RECIPES / f"mongodb-{version}.lock")),
            stands_for=f"quay.io/mongodb/mongodb-enterprise-server:{version}-*",
        )
        for version in MONGODB_VERSIONS
    ),
)
ETCD = Image("localhost/lab/etcd:1", partial(_etcd, fingerprint=_fingerprint(RECIPES / "kubernetes.lock")))
_OPERATOR_RECIPE = (RECIPES / "operator-base.lock", RECIPES / "ansible-operator/go.mod")
OPERATOR_BASE = Image(
    "localhost/lab/operator-base:1", partial(_operator_base, fingerprint=_fingerprint(*_OPERATOR_RECIPE))
)
IMAGES = (*BASE, *JAEGER, *MONGODB, ETCD, OPERATOR_BASE)


def overrides() -> dict[str, str]:
    """The longest key wins, so an image that was brought runs in place of the lab's own."""
    built = {image.stands_for: image.name for image in IMAGES if image.stands_for}
    return built | {name: name for name in brought_images.names()}


def prepare(wanted: Sequence[Image]) -> None:
    """Build what is missing, and unpack it into the shared store."""
    stamp = IMAGE_STORE / "contents"
    stored = set(stamp.read_text().split()) if stamp.exists() else set()
    stored_builds = {name for name in stored if not name.startswith("brought:")}
    if not stored or stored_builds - {image.archive.name for image in IMAGES}:
        shutil.rmtree(IMAGE_STORE, ignore_errors=True)
        stored = set()
    missing = [image for image in wanted if image.archive.name not in stored]
    brought = [archive for archive in brought_images.archives() if archive.stamp not in stored]
    if not missing and not brought:
        return
    shutil.rmtree(CACHE / "build", ignore_errors=True)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(_build, [image for image in missing if not image.archive.exists()]))
    shutil.rmtree(CACHE / "build", ignore_errors=True)
    say("unpacking the images")
    stamp.unlink(missing_ok=True)
    _fill_store({image.archive: image.name for image in missing} | {each.path: each.names[0] for each in brought})
    added = [*(image.archive.name for image in missing), *(archive.stamp for archive in brought)]
    stamp.write_text("\n".join(stored.union(added)))


def _build(image: Image) -> None:
    say(f"building {image.name}")
    work = CACHE / "build" / image.archive.stem
    work.mkdir(parents=True)
    image.fill(work / "root")
    run("tar", "--numeric-owner", "--exclude=./dev/*", "-C", work / "root", "-cf", work / "layer.tar", ".")
    with (work / "layer.tar").open("rb") as layer:
        digest = hashlib.file_digest(layer, "sha256").hexdigest()
    start = {"Entrypoint": image.command, "User": image.user} if image.user else {"Cmd": image.command}
    config = {
        "architecture": run("dpkg", "--print-architecture").strip(),
        "os": "linux",
        "config": {**start, "Env": ["PATH=/usr/sbin:/usr/bin:/sbin:/bin"]},
        "rootfs": {"type": "layers", "diff_ids": [f"sha256:{digest}"]},
    }
    index = [{"Config": "config.json", "RepoTags": [image.name], "Layers": ["layer.tar"]}]
    (work / "config.json").write_text(json.dumps(config))
    (work / "manifest.json").write_text(json.dumps(index))
    run("tar", "-C", work, "-cf", work / "image.tar", "manifest.json", "config.json", "layer.tar")
    image.archive.parent.mkdir(exist_ok=True)
    (work / "image.tar").rename(image.archive)
    shutil.rmtree(work)
    say(f"built {image.name}")


def _fill_store(archives: Mapping[Path, str]) -> None:
    """Takes each archive with the name of its image."""
    with tempfile.TemporaryDirectory() as state:
        socket = Path(state, "containerd.sock")
        config = Path(state, "config.toml")
        config.write_text('version = 2\ndisabled_plugins = ["io.containerd.grpc.v1.cri"]\n')
        command = ["containerd", f"--config={config}", f"--root={IMAGE_STORE}", f"--state={state}", f"-a={socket}"]
        dies_with_us = ["setpriv", "--pdeathsig=KILL"]
        with subprocess.Popen(
            [*dies_with_us, *command], stderr=subprocess.DEVNULL, env={"PATH": SEARCH_PATH}
        ) as daemon:
            try:
                wait_until(socket.exists, "containerd")
                for archive, name in archives.items():
                    repository = name.rpartition(":")[0]
                    by_digest_too = ("--digests", f"--base-name={repository}")
                    run("ctr", f"-a={socket}", "-n=k8s.io", "images", "import", *by_digest_too, archive)
            finally:
                daemon.terminate()


def give_store_to(root: Path) -> None:
    """A node gets its own databases, and links to the layers, which nothing writes to."""
    layers = IMAGE_STORE / SNAPSHOTTER / "snapshots"
    shutil.copytree(IMAGE_STORE, root, ignore=shutil.ignore_patterns("snapshots", "blobs"))
    (root / SNAPSHOTTER / "snapshots").mkdir()
    for layer in layers.iterdir():
        (root / layer.relative_to(IMAGE_STORE)).symlink_to(layer)
    blobs = "io.containerd.content.v1.content/blobs"
    run("cp", "--recursive", "--symbolic-link", IMAGE_STORE / blobs, root / blobs)
