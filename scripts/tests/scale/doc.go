// Package scale holds the tests and benchmarks that need the whole system in one process: what a
// run costs on AWS, and how it behaves with many items, large values and a store in trouble.
// scripts/bench measures the binary from outside.
package scale
