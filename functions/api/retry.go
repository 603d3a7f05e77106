package api

import (
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/reprise/reprise/functions/api/history"
	"github.com/reprise/reprise/shared/duration"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/shared/workflow/retry"
)

// triedSettings are the query parameters of tryRetry, named as in a workflow file.
var triedSettings = []string{"attempts", "delay", "multiplier", "max_delay", "jitter", "when", "timeout"}

// tryRetry shows the policy that an action would have with the query's settings written on it.
func (s *server) tryRetry(c *call) error {
	release, err := s.Catalog(c.ctx)
	if err != nil {
		return err
	}
	name, id := c.r.PathValue("name"), c.r.PathValue("step")
	plan := release.Workflows[name].Plan
	if plan == nil || plan.Step(id) == nil || plan.Step(id).Action == nil {
		return problem(http.StatusNotFound, "there is no workflow named %q with an action %q", name, id)
	}
	if plan, err = release.WithServices(plan); err != nil {
		return err
	}
	action := plan.Step(id).Action
	policy := action.Retry
	for _, setting := range triedSettings {
		if text := strings.TrimSpace(c.query.text(setting)); text != "" {
			if want := trySetting(&policy, setting, text); want != "" {
				c.query.refuse("%s must be %s, and is %q", setting, want, text)
			}
		}
	}
	if action.Origins["max_delay"] == workflow.FromDefault && c.query.text("max_delay") == "" {
		policy.MaxDelay = retry.DefaultMaxDelay(policy.Delay)
	}
	if c.query.err != nil {
		return c.query.err
	}
	return c.answer(http.StatusOK, history.Retry(policy))
}

// trySetting puts one setting into the policy. If the text will not do, it says what would.
func trySetting(policy *retry.Policy, setting, text string) (want string) {
	var err error
	var fits bool
	switch setting {
	case "attempts":
		policy.Attempts, err = strconv.Atoi(text)
		fits, want = policy.Attempts >= 1 && policy.Attempts <= limits.Attempts, "a whole number from 1 to "+strconv.Itoa(limits.Attempts)
	case "delay", "max_delay":
		wait := &policy.Delay
		if setting == "max_delay" {
			wait = &policy.MaxDelay
		}
		*wait, err = duration.Parse(text)
		fits, want = retry.IsWait(*wait) && *wait <= limits.WaitTime, "whole seconds from 1s to "+workflow.FormatDuration(limits.WaitTime)+", such as 2s, 5m or 1h30m"
	case "multiplier":
		policy.Multiplier, err = strconv.ParseFloat(text, 64)
		fits, want = policy.Multiplier >= 1 && !math.IsInf(policy.Multiplier, 0), "a number of at least 1"
	case "jitter":
		policy.Jitter = retry.Jitter(text)
		fits, want = slices.Contains(retry.Jitters(), policy.Jitter), "small, full or none"
	case "when":
		policy.When = strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("[], ", r) })
		fits, want = !slices.ContainsFunc(policy.When, isNoRetryWord), "a list of groups, categories and HTTP statuses"
	case "timeout":
		var length time.Duration
		length, err = duration.Parse(text)
		fits, want = length > 0 && length <= limits.AttemptTime, "a duration of at most "+workflow.FormatDuration(limits.AttemptTime)
	}
	if fits && err == nil {
		return ""
	}
	return want
}

func isNoRetryWord(word string) bool {
	if status, err := strconv.Atoi(word); err == nil {
		return status < failure.LowestStatus || status > failure.HighestStatus
	}
	return word != failure.GroupRetriable && word != failure.GroupPermanent && !failure.Category(word).Known()
}
