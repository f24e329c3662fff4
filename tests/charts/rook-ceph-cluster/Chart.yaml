---
apiVersion: v2
name: rook-ceph-cluster
description: A small chart for the tests. It has the name, the main keys and the traps of Rook's.
version: v1.2.3
