// Package scenarios holds no code of its own. Its tests run whole workflows in the sandbox, each
// for one rule of the manual.
package scenarios
