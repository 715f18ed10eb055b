# They run on every commit, because pre-commit does not count a deleted template as a changed file.
# The cache makes a run quick when no chart has changed.
- id: chartgate
  name: chartgate
  description: Gate the Helm charts. Builds chartgate with cargo, and needs helm on PATH.
  language: rust
  entry: chartgate
  args: [check]
  pass_filenames: false
  always_run: true

- id: chartgate-system
  name: chartgate
  description: Gate the Helm charts with the chartgate and helm on PATH.
  language: system
  entry: chartgate
  args: [check]
  pass_filenames: false
  always_run: true
