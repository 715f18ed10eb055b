# They run on every commit, because pre-commit does not count a deleted template as a changed file.
# The cache makes a run quick when no chart has changed.
# Without `stages`, they would also run at commit-msg, post-checkout and every other installed hook.
- id: chartgate
  name: chartgate
  description: Gate the Helm charts. Builds chartgate with cargo, and needs helm on PATH.
  language: rust
  entry: chartgate
  args: [check]
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- id: chartgate-system
  name: chartgate
  description: Gate the Helm charts with the chartgate and helm on PATH.
  language: system
  entry: chartgate
  args: [check]
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
