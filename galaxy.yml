---
namespace: daytwo
name: operators
version: 0.2.0
readme: README.md
description: The work of Kubernetes operators, done by Ansible, with a true plan and safe resumption
authors:
  - The daytwo.operators contributors
license:
  - GPL-3.0-or-later
tags:
  - cloud
  - infrastructure
  - kubernetes
  - storage
  - ceph
# Galaxy requires one. The project has no public address, so this is a reserved name.
repository: https://example.com/daytwo/operators
dependencies: {}
build_ignore:
  - ".*"
  - "*.tar.gz"
  - Makefile
  - build
  - molecule
  - pyproject.toml
  - tests
