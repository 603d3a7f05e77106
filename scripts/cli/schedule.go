package cli

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/shared/workflow/cron"
)

const mostTicks = 100_000

func (a *app) schedule() *cobra.Command {
	var (
		from   string
		count  int
		asJSON bool
	)
	command := &cobra.Command{
		Use: "schedule FILE", Short: "Print the next ticks of a workflow's schedules, in UTC", Args: asUsed,
		Example: "  reprise schedule nightly-sync.yaml --from 2027-03-26 --count 3",
		RunE: func(_ *cobra.Command, args []string) error {
			after, err := parseFrom(from)
			if err != nil {
				return err
			}
			if count < 1 || count > mostTicks {
				return usage("--count must be from 1 to %d, and is %d", mostTicks, count)
			}
			plan, err := a.plan(args[0])
			if err != nil {
				return err
			}
			ticks, err := nextTicks(plan, after, count)
			if err != nil {
				return err
			}
			if asJSON {
				return writeJSON(a.stdout, ticks)
			}
			_, err = fmt.Fprintln(a.stdout, strings.Join(ticks, "\n"))
			return err
		},
	}
	command.Flags().StringVar(&from, "from", "", "list the ticks after this `TIME`, such as 2027-01-08T06:00:00Z (default now)")
	command.Flags().IntVar(&count, "count", 5, "how many ticks to list")
	command.Flags().BoolVar(&asJSON, "json", false, "print the ticks as JSON")
	return command
}

func parseFrom(text string) (time.Time, error) {
	if text == "" {
		return time.Now(), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if at, err := time.Parse(layout, text); err == nil {
			return at, nil
		}
	}
	return time.Time{}, usage("--from must be a time such as 2027-01-08T06:00:00Z, and is %q", text)
}

// nextTicks merges the ticks of all the workflow's schedules.
func nextTicks(plan *workflow.Plan, after time.Time, count int) ([]string, error) {
	var ticks []string
	for _, trigger := range plan.Triggers {
		if trigger.Schedule == nil {
			continue
		}
		line, err := cron.Parse(trigger.Schedule.Cron, trigger.Schedule.Timezone)
		if err != nil {
			return nil, err
		}
		at, more := line.Next(after)
		for n := 0; more && n < count; n++ {
			ticks = append(ticks, at.Format(time.RFC3339))
			at, more = line.Next(at)
		}
	}
	if len(ticks) == 0 {
		return nil, fmt.Errorf("the workflow %s has no schedule", plan.Name)
	}
	slices.Sort(ticks)
	ticks = slices.Compact(ticks)
	return ticks[:min(count, len(ticks))], nil
}
