version: 1
ruleSet: 1
explore: false
cases:
  crash: {values: {crash: true}}
  refused: {values: {debug: true}, mustFail: debug}
needs:
  - workload: Deployment/aspen-*
    can: [list secrets cluster-wide, get pods named web in apps, create leases]
    cannot: [get secrets]
    env: [MODE=slow]
    flags: [--verbose]
    roleFile: role.yaml
  - workload: StatefulSet/gone
    flags: [--verbose]
