// Package metrics counts the events that operators alarm on.
package metrics

// Name is the name of a metric.
type Name string

// The metrics.
const (
	RunsStarted   Name = "RunsStarted"
	RunsSucceeded Name = "RunsSucceeded"
	RunsFailed    Name = "RunsFailed"
	Retries       Name = "Retries"
	DeadLetters   Name = "DeadLetters"
	// Outages is counted by a service's name, in place of a workflow's.
	Outages Name = "Outages"
)

// Recorder counts one event of a workflow. A nil Recorder counts nothing.
type Recorder func(name Name, workflow string)

// Count records one event.
func (r Recorder) Count(name Name, workflow string) {
	if r != nil {
		r(name, workflow)
	}
}
