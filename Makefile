PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
TOOLS := $(VENV)/installed
COLLECTION := $(VENV)/collections/ansible_collections/daytwo/operators
export PATH := $(CURDIR)/$(BIN):$(PATH)
export ANSIBLE_COLLECTIONS_PATH := $(CURDIR)/$(VENV)/collections

# The lab goes down however the command ends.
with_lab = trap '$(BIN)/python -m tests.lab down' EXIT; trap 'exit 130' INT TERM;

.NOTPARALLEL:
.PHONY: help demo test test-unit test-awx test-long test-integration test-molecule lint types sanity bench docs build \
	lab-build lab-up lab-down needs-lab announce

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 18

demo: needs-lab announce $(TOOLS) ## Start the lab, and run Ceph and a web server in it
	@$(BIN)/python -m tests.lab.demo

# The checks keep one core busy, and the lab's images are built with what they leave.
test: needs-lab $(TOOLS) ## Everything that CI runs
	printf '%s\n' lab-build 'lint types test-unit test-awx sanity' | xargs -L1 -P2 $(MAKE)
	$(MAKE) test-integration test-molecule

test-unit: $(TOOLS) ## Unit tests; no root and no cluster
	$(BIN)/pytest -q --numprocesses=logical --dist=worksteal tests/unit

test-awx: $(TOOLS) ## The AWX folder through ansible-runner and ansible-builder; no root and no cluster
	$(BIN)/pytest -q --numprocesses=logical tests/awx

test-integration: needs-lab $(TOOLS) ## The playbooks and modules against the lab
	$(with_lab) $(BIN)/pytest -v --durations=10 -m 'not long' tests/integration

test-molecule: needs-lab $(TOOLS) ## One scenario for each component
	$(with_lab) $(BIN)/python -m tests.lab up && . .lab/env && molecule test --all

test-long: needs-lab $(TOOLS) ## The scenarios that are too slow for CI
	$(with_lab) DAYTWO_BIND_EVERY_RUN=1 $(BIN)/pytest -v --durations=10 -m long tests/integration

lint: $(TOOLS) ## ruff, import-linter and ansible-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/ansible-lint --offline

types: $(TOOLS) ## mypy
	$(BIN)/mypy

sanity: $(TOOLS) ## ansible-test sanity
	$(BIN)/python -m tests.tools.sanity

bench: needs-lab $(TOOLS) ## Measure against an empty playbook
	@$(with_lab) $(BIN)/python -m tests.bench

docs: $(TOOLS) ## Write what is derived: action plugins, the roles' variables, tables of fields, CRDs and the bundle
	$(BIN)/python -m tests.tools.generate

build: $(TOOLS) ## Build the collection's tarball into build/
	$(BIN)/ansible-galaxy collection build --force --output-path build

lab-build: needs-lab $(TOOLS) ## Download and build what the lab needs, at the lowest priority
	@chrt --idle 0 $(BIN)/python -m tests.lab build

lab-up: needs-lab $(TOOLS) ## Start a fresh lab
	@$(BIN)/python -m tests.lab up

lab-down: needs-lab $(TOOLS) ## Remove the lab; its downloads stay cached
	@$(BIN)/python -m tests.lab down

needs-lab:
	@if [ "$$(uname -sm)" != "Linux x86_64" ] || [ "$$(id -u)" != 0 ] || ! command -v apt-get >/dev/null; then \
		echo "The lab needs root on Debian or Ubuntu Linux (x86-64)."; \
		echo "To use a cluster of your own instead, see docs/getting-started.md."; \
		echo "'make test-unit' runs anywhere."; \
		exit 1; \
	fi

announce:
	@echo "This installs, unless it is there already:"
	@echo "  - Ansible and Python libraries into .venv/"
	@echo "  - with apt: containerd, runc, CNI plugins, nftables, iptables, conntrack, iproute2, mmdebstrap,"
	@echo "    busybox-static, e2fsprogs, fdisk, openssl, tini, debian-archive-keyring and python3-venv"
	@echo "  - Kubernetes from conda-forge, and two Ceph images built from Debian's packages,"
	@echo "    into $${XDG_CACHE_HOME:-$$HOME/.cache}/daytwo-lab (about 6 GB)"
	@echo "Your own kubeconfig and disks are not touched. The first run takes several minutes."

$(TOOLS): tests/requirements.lock
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed; name one with PYTHON=")'
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || { apt-get update; apt-get install --yes python3-venv; }
	@echo "installing Ansible and the test tools into .venv"
	@$(PYTHON) -m venv "$(VENV)"
	@"$(BIN)/pip" install --quiet --require-virtualenv --no-deps --requirement $<
	@mkdir -p "$(COLLECTION)"
	@for part in galaxy.yml meta playbooks plugins roles; do ln -sfn "$(CURDIR)/$$part" "$(COLLECTION)/$$part"; done
	@touch $@
