apiVersion: v2
name: widget
version: 1.2.0
dependencies:
  - name: cache
    version: 0.1.0
    alias: store
    condition: store.enabled
