// Package nodes holds the example project's own actions.
package nodes

import "github.com/reprise/reprise/shared/node"

// All is the one list of them, which the CLI, the Lambda function and the CDK app each take.
var All = []node.Node{checkIBAN, transfer, zipFiles}
