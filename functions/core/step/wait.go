package step

import (
	"fmt"
	"time"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/duration"
	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/workflow"
)

// wait puts its end on record first, so that a restart does not make it longer.
func (s stepRun) wait(verdict progress.Verdict) error {
	record := s.Record()
	if verdict != progress.Resume {
		if err := s.begin(false); err != nil {
			return err
		}
		settings, err := s.eval(s.Step.Settings, expression.Plain)
		if err != nil {
			return err
		}
		if err := s.keepInput(settings); err != nil {
			return err
		}
		if record.NotBefore, err = endOfWait(settings.(map[string]any), s.now()); err != nil {
			return err
		}
		if err := s.saveOpen(); err != nil {
			return err
		}
	}
	if s.now().Before(record.NotBefore) {
		return s.pause(record.NotBefore)
	}
	return s.succeed(ledger.Value{})
}

func endOfWait(settings map[string]any, now time.Time) (end time.Time, err error) {
	if until, given := settings["until"]; given {
		text, _ := until.(string)
		if end, err = workflow.ParseTime(text); err != nil {
			return end, failure.New(failure.Expression, "`until` must be a time such as 2027-01-08T06:00:00Z, but is %s", describe(until))
		}
	} else {
		length, err := duration.Parse(fmt.Sprint(settings["for"]))
		if err != nil {
			return end, failure.New(failure.Expression, "a wait must be a duration such as 90s, 5m or 7d, but is %s", describe(settings["for"]))
		}
		end = now.Add(length)
	}
	if end.Sub(now) > limits.WaitTime {
		return end, failure.New(failure.TooLarge, "the wait is over the limit of %s", workflow.FormatDuration(limits.WaitTime))
	}
	return end.UTC(), nil
}
