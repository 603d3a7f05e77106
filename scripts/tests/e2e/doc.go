// Package e2e tests Reprise as it runs on AWS, with no part of the embedded engine and no account.
//
// The stack is synthesized, and everything is taken from its template: the machines run on moto's
// Step Functions, the built functions are served through the Lambda runtime API with the
// template's environment, and each of their AWS calls must be allowed by the template's roles.
// The same stories then run on a laptop's server, and must leave the same history.
package e2e
