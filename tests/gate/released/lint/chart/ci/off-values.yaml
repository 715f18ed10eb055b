extraArgs:
  refresh: 0
automountServiceAccountToken: false
