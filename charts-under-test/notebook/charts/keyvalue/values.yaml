image: registry.example.com/keyvalue
port: 6379
maxMemory: 64mb
