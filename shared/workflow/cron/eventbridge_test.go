package cron_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/shared/workflow/cron"
)

// schedulerTakes reads one field as Scheduler does, where Sunday is 1.
func schedulerTakes(field string, value int) bool {
	number := func(text string) int {
		if day := slices.Index([]string{"SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"}, text); day >= 0 {
			return day + 1
		}
		n, _ := strconv.Atoi(text)
		return n
	}
	return field == "*" || field == "?" || slices.ContainsFunc(strings.Split(field, ","), func(part string) bool {
		ends := strings.Split(part, "-")
		return number(ends[0]) <= value && value <= number(ends[len(ends)-1])
	})
}

func schedulerFires(t *testing.T, expression string, at time.Time) bool {
	f := strings.Fields(strings.TrimSuffix(strings.TrimPrefix(expression, "cron("), ")"))
	if len(f) != 6 || (f[2] == "?") == (f[4] == "?") {
		t.Fatalf("Scheduler would refuse %s", expression)
	}
	return schedulerTakes(f[0], at.Minute()) && schedulerTakes(f[1], at.Hour()) && schedulerTakes(f[2], at.Day()) &&
		schedulerTakes(f[3], int(at.Month())) && schedulerTakes(f[4], int(at.Weekday())+1)
}

func randomField(random *rand.Rand, low, high int) string {
	a := low + random.IntN(high-low+1)
	b := a + random.IntN(high-a+1)
	step := 1 + random.IntN(5)
	forms := []string{"*", "*", fmt.Sprint(a), fmt.Sprintf("%d,%d", b, a), fmt.Sprintf("%d-%d", a, b),
		fmt.Sprintf("*/%d", step), fmt.Sprintf("%d-%d/%d", a, b, step)}
	return forms[random.IntN(len(forms))]
}

func TestSchedulerFiresAtTheSameTimes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 400 {
		day, weekday := randomField(random, 1, 31), randomField(random, 0, 7)
		line := strings.Join([]string{randomField(random, 0, 59), randomField(random, 0, 23), day, randomField(random, 1, 12), weekday}, " ")
		schedule, err := cron.Parse(line, "UTC")
		if err != nil && strings.Contains(err.Error(), "never fires") {
			continue
		} else if err != nil {
			t.Fatal(err)
		}
		needsBoth := day != "*" && weekday != "*" && (day[0] == '*' || weekday[0] == '*')
		expressions := schedule.EventBridge()
		for range 60 {
			at := time.Date(2027, 1, 1, 0, random.IntN(4*366*24*60), 0, 0, time.UTC)
			tick, _ := schedule.Next(at)
			// Times that differ from a tick in one part are the likeliest to be judged wrongly.
			for _, probe := range []time.Time{at, tick, tick.Add(time.Minute), tick.Add(-time.Hour), tick.AddDate(0, 0, 1), tick.AddDate(0, 1, 0)} {
				next, _ := schedule.Next(probe.Add(-time.Second))
				fires := slices.ContainsFunc(expressions, func(e string) bool { return schedulerFires(t, e, probe) })
				if needsBoth {
					fires = fires && schedule.Matches(probe)
				}
				if fires != next.Equal(probe) {
					t.Fatalf("%q as %q: at %s Scheduler fires: %t, and the next tick is %s", line, expressions, probe, fires, next)
				}
			}
		}
	}
}
