---
cephClusterSpec:
  mon: {count: 1}
