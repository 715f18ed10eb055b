# yaml-language-server: $schema=chartgate.schema.json
version: 1
# Rules and derived cases of a later chartgate only warn until you raise this.
ruleSet: 2
paths: [charts-under-test]
