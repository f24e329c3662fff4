---
collections:
  # The path starts from the project's root. `ansible-galaxy collection build` makes the file.
  - name: collections/daytwo-operators-0.2.0.tar.gz
    type: file
