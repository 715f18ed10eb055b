replicas: 1
logLevel: info
password: first-hunter2
backup: false
size: 1
workers: 2
