level: info
metrics: false
image:
  tag: v5.6.7
