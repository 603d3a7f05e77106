package awsenv

import "github.com/reprise/reprise/shared/metrics"

// Metrics go to CloudWatch in one namespace, with one dimension: Settings.Deployment. A dimension
// for the workflow would multiply their price, so that is only a field of the log line.
const (
	MetricNamespace = "Reprise"
	MetricDimension = "Deployment"
)

// Sweeps counts the sweeps that ended well.
const Sweeps metrics.Name = "Sweeps"

// Job is regular work for the settle function. A rule asks for it with {"job": JOB}.
type Job string

// The jobs.
const (
	// Sweep makes up for lost starts and events, and deletes the runs past their retention.
	Sweep Job = "sweep"
	// Prune deletes the machine versions that nothing needs.
	Prune Job = "prune"
)

// StatusChange is the detail-type of Step Functions' events about an execution.
const StatusChange = "Step Functions Execution Status Change"

// The API is served twice, since a route of API Gateway takes only one authorizer.
const (
	// ProgramPrefix takes IAM.
	ProgramPrefix = "/v1"
	// ConsolePrefix takes a JWT.
	ConsolePrefix = "/console/v1"
)
