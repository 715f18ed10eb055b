version: 1
ruleSet: 1
paths: [new, fresh]
namespaces: [shop]
releases: [rel]
explore: false
charts:
  gone: {budget: 1}
