package flowtest

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/reprise/reprise/shared/view"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"

	"github.com/reprise/reprise/functions/core/services"
	"github.com/reprise/reprise/scripts/internal/sandbox"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

// outage is a span of a test's time in which a service answers nobody.
type outage struct {
	service    *workflow.Service
	from, till time.Time
}

// outages reads `outage: {pay: 10m}`, or `{pay: {after: 1m, for: 10m}}`, or a list of those for a service.
func (r *reader) outages(n *yamldoc.Node) (all []outage) {
	for _, entry := range r.entries(n, `"outage"`) {
		if r.services == nil { // reprise.yaml has errors.
			break
		}
		service := r.services[r.word(entry.Key, "a service of this project", slices.Sorted(maps.Keys(r.services)))]
		for _, span := range oneOrMany(entry.Value) {
			after, length := time.Duration(0), span
			if span.Kind == yamldoc.Map {
				r.keys(span, "an outage", "after", "for")
				after, length = r.duration(span.Get("after"), `"after"`), span.Get("for")
			}
			if absent(length) {
				r.Errorf(span.Position, `an outage needs "for", its length`)
			}
			from := sandbox.Dawn.Add(after)
			all = append(all, outage{service, from, from.Add(r.duration(length, "an outage"))})
		}
	}
	return all
}

// refusedConnection is what a request gets during an outage.
func refusedConnection(service string) *action.Failure {
	return &action.Failure{Category: failure.Network, Message: "service " + service + " is down in this test", Refused: true}
}

func (w *world) isDown(service string) bool {
	now := w.box.Clock.Now()
	return slices.ContainsFunc(w.outages, func(o outage) bool { return o.service.Name == service && !now.Before(o.from) && now.Before(o.till) })
}

// scheduleOutages trips each breaker when its outage begins, as the other runs of a busy day would.
func (y *play) scheduleOutages(ctx context.Context) {
	for _, o := range y.outages {
		if o.service.Breaker == nil {
			continue
		}
		y.box.Clock.AfterFunc(o.from.Sub(sandbox.Dawn), func() {
			for step := range o.service.Breaker.Failures {
				_, err := y.box.Services.Report(ctx, o.service, services.Answer{Step: strconv.Itoa(step), Began: o.from, Failed: refusedConnection(o.service.Name)})
				y.note(err)
			}
			y.note(y.box.Services.Sweep(ctx))
		})
	}
	y.box.Clock.Advance(0)
}

// onlyProbesAreLeft reports whether every run has ended, while an outage would keep the clock going.
func (y *play) onlyProbesAreLeft(ctx context.Context) bool {
	if len(y.outages) == 0 {
		return false
	}
	open, err := y.box.Ledger.DueRuns(ctx, time.Time{}, "", 1)
	y.note(err)
	return len(open) == 0
}

// signedIn spares a test the token endpoint of its service.
func signedIn(request action.Request) action.Request {
	if request.Service != nil {
		service := *request.Service
		service.Token = func(context.Context, string, action.FetchToken) (string, *action.Failure) { return "test-token", nil }
		request.Service = &service
	}
	return request
}

func testAccount(context.Context) (aws.Config, error) {
	return aws.Config{Region: "us-east-1", Credentials: credentials.NewStaticCredentialsProvider("test", "test", "")}, nil
}

// outage scripts the outage that the recorded run outwaited, if it did.
func (d *draft) outage() object {
	first := d.Run.Executions[0]
	at := slices.IndexFunc(d.steps, func(step recorded) bool { return first.Error != nil && step.name == string(first.Error.Step) })
	if at < 0 || first.Error.Category != failure.Unavailable || d.planned(d.steps[at]) == nil {
		return nil
	}
	service := d.project.services[d.planned(d.steps[at]).Service()]
	byAttempt := slices.ContainsFunc(d.steps[at].Attempts, func(a view.Attempt) bool { return a.Error != nil && a.Error.Message == first.Error.Message })
	if service == nil || service.Breaker == nil || byAttempt {
		return nil
	}
	wait := service.Breaker.MaxWait
	after := max(first.EndedAt.Sub(first.StartedAt.Time)-wait, 0).Truncate(time.Second)
	return object{}.with(service.Name, object{}.with("after", workflow.FormatDuration(after)).with("for", workflow.FormatDuration(wait+time.Second)))
}
