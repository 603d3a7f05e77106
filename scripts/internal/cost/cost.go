// Package cost counts what a run would use on AWS, and prices it as docs/cost.md says.
package cost

import (
	"math"
	"time"

	"github.com/reprise/reprise/statemachines/interpreter"
)

// Usage is what a run uses, from its start to its deletion.
type Usage struct {
	// States counts the states entered, and their retries.
	States int `json:"states"`
	// Invocations counts the Lambda calls that the machines make.
	Invocations int `json:"invocations"`
	ReadUnits   int `json:"read_units"`
	WriteUnits  int `json:"write_units"`
	// USDPerMillion is the price of a million such runs.
	USDPerMillion float64 `json:"usd_per_million"`

	// Requests counts the starts and replays, and Machines the machine executions.
	Requests, Machines int `json:"-"`
	Attempts           int `json:"-"`
	S3Reads, S3Writes  int `json:"-"`
	// Waited is the time that passes within the invocations, in sleeps and for slow answers.
	Waited time.Duration `json:"-"`
}

// AddMachine counts a machine execution.
func (u *Usage) AddMachine(counts interpreter.Counts) {
	u.Machines, u.States = u.Machines+1, u.States+counts.States+counts.Retries
}

// The list prices in us-east-1, in dollars for a million.
const (
	transition = 25
	writeUnit  = 0.625
	readUnit   = 0.125
	lambdaCall = 0.20
	gbSecond   = 13.3334
	apiRequest = 1
	s3Write    = 5
	s3Read     = 0.40
	// logLine is 0.6 KB at $0.50 a GB.
	logLine = 0.30
)

// The seconds that a function of 1,024 MB is taken to work.
const (
	perAttempt = 0.15
	perCall    = 0.1
)

// Priced fills in USDPerMillion. It takes each machine execution's start and end to be billed too.
func (u Usage) Priced() Usage {
	calls, attempts := float64(u.Invocations+u.Requests), float64(u.Attempts)
	dollars := float64(u.States+2*u.Machines)*transition +
		float64(u.WriteUnits)*writeUnit + float64(u.ReadUnits)*readUnit +
		calls*lambdaCall + (calls*perCall+attempts*perAttempt+u.Waited.Seconds())*gbSecond + (calls+attempts)*logLine +
		float64(u.Requests)*apiRequest + float64(u.S3Writes)*s3Write + float64(u.S3Reads)*s3Read
	u.USDPerMillion = math.Round(dollars*100) / 100
	return u
}
