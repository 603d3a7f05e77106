tests: [
