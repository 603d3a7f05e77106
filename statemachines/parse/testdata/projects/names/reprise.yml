vars: {}
