# yaml-language-server: $schema=chartgate.schema.json
version: 1
# Rules and derived cases of a later chartgate only warn until you raise this.
ruleSet: 1
paths: [charts-under-test]
