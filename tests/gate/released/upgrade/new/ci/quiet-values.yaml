logLevel: error
