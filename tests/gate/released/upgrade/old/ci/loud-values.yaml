logLevel: loud
size: 3
