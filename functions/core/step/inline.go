package step

import (
	"fmt"
	"strings"

	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// longestText bounds a log line, a prompt and a `fail` message, which are kept inside records.
const longestText = 16 << 10

// inline takes a `set`, a `log` or a `fail`.
func (t turn) inline() error {
	if err := t.begin(false); err != nil {
		return err
	}
	if t.Step.Kind == workflow.Set {
		value, err := t.eval(t.Step.Settings, expression.Plain)
		if err != nil {
			return err
		}
		output, err := t.keepOutput(value)
		if err != nil {
			return err
		}
		return t.succeed(output)
	}
	value, err := t.eval(t.Step.Settings, expression.Text)
	if err != nil {
		return err
	}
	text := shorten(fmt.Sprint(value))
	if t.Step.Kind == workflow.Fail {
		return failure.New(failure.Failed, "%s", text)
	}
	t.Record().Note(t.now(), "info", text)
	return t.succeed(ledger.Value{})
}

func shorten(text string) string {
	if len(text) <= longestText {
		return text
	}
	return fmt.Sprintf("%s… (%d more bytes)", strings.ToValidUTF8(text[:longestText], ""), len(text)-longestText)
}
