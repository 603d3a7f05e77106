package step

import (
	"fmt"
	"strings"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// longestText bounds a log line, a prompt and a `fail` message, which are kept inside records.
const longestText = 16 << 10

// inline takes a `set`, a `log` or a `fail`.
func (s stepRun) inline(progress.Verdict) error {
	if err := s.begin(false); err != nil {
		return err
	}
	if s.Step.Kind == workflow.Set {
		value, err := s.eval(s.Step.Settings, expression.Plain)
		if err != nil {
			return err
		}
		output, err := s.keepOutput(value)
		if err != nil {
			return err
		}
		return s.succeed(output)
	}
	value, err := s.eval(s.Step.Settings, expression.Text)
	if err != nil {
		return err
	}
	text := shorten(fmt.Sprint(value))
	if s.Step.Kind == workflow.Fail {
		return failure.New(failure.Failed, "%s", text)
	}
	s.Record().Note(s.now(), "info", text)
	return s.succeed(ledger.Value{})
}

func shorten(text string) string {
	if len(text) <= longestText {
		return text
	}
	return fmt.Sprintf("%s… (%d more bytes)", strings.ToValidUTF8(text[:longestText], ""), len(text)-longestText)
}
