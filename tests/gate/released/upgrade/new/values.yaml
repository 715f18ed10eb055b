replicas: 1
logLevel: info
password: first-hunter2
backup: true
gigabytes: 1
workers: 4
