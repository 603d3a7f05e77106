package cron_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/shared/workflow/cron"
)

func TestNext(t *testing.T) {
	const minute = "2006-01-02T15:04"
	for _, c := range []struct{ name, line, zone, from, want string }{
		{"weekdays", "0 7 * * 1-5", "Europe/Berlin", "2027-01-08T00:00", "2027-01-08T06:00 2027-01-11T06:00"},
		{"strictly after", "0 7 * * *", "", "2027-01-08T07:00", "2027-01-09T07:00"},
		{"Sunday as 7", "0 0 * * 7", "UTC", "2027-01-01T00:00", "2027-01-03T00:00 2027-01-10T00:00"},
		{"range to Sunday", "0 0 * * sat-sun", "UTC", "2027-01-01T00:00", "2027-01-02T00:00 2027-01-03T00:00 2027-01-09T00:00"},
		{"either day field", "0 0 13 * FRI", "UTC", "2027-01-07T00:00", "2027-01-08T00:00 2027-01-13T00:00 2027-01-15T00:00"},
		{"both after a star", "0 0 */2 * MON", "UTC", "2027-01-01T00:00", "2027-01-11T00:00 2027-01-25T00:00"},
		{"steps and lists", " 5/30,7  1-5/4 * jan * ", "UTC", "2027-01-31T01:06", "2027-01-31T01:07 2027-01-31T01:35 2027-01-31T05:05"},
		{"leap day", "0 0 29 February *", "UTC", "2096-03-01T00:00", "2104-02-29T00:00"},
		{"shorthand", "@monthly", "Asia/Kolkata", "2027-01-01T00:00", "2027-01-31T18:30"},
		{"skipped", "30 2 * * *", "America/New_York", "2027-03-13T00:00", "2027-03-13T07:30 2027-03-15T06:30"},
		{"repeated, west", "30 1 * * *", "America/New_York", "2027-11-07T00:00", "2027-11-07T05:30 2027-11-08T06:30"},
		{"repeated, east", "30 2 * * *", "Europe/Berlin", "2027-10-31T00:00", "2027-10-31T00:30 2027-11-01T01:30"},
		{"from within the repeat", "*/30 * * * *", "America/New_York", "2027-11-07T06:10", "2027-11-07T07:00"},
		{"skipped midnight", "0 0 * * *", "America/Havana", "2027-03-13T12:00", "2027-03-15T04:00"},
	} {
		t.Run(c.name, func(t *testing.T) {
			schedule, err := cron.Parse(c.line, c.zone)
			if err != nil {
				t.Fatal(err)
			}
			at, _ := time.Parse(minute, c.from)
			for _, want := range strings.Fields(c.want) {
				if at, _ = schedule.Next(at); at.Format(minute) != want {
					t.Fatalf("got %s, want %s", at.Format(minute), want)
				}
			}
		})
	}
}

func TestBadLinesNameTheirFault(t *testing.T) {
	for line, want := range map[string]string{
		"":                 "5 fields",
		"0 0 9 * * *":      "has 6",
		"60 * * * *":       "minute field",
		"* * 0 * *":        "from 1 to 31",
		"* * * * 8":        "weekday field",
		"* * * * MON#2":    `"MON#2"`,
		"*/0 * * * *":      "step",
		"*/90 * * * *":     "from 1 to 60",
		"* 22-2 * * *":     "backwards",
		"1,,2 * * * *":     `""`,
		"0 0 ? * MON":      "write *",
		"0 0 30 2 *":       "never fires",
		"30 2 8-14 3 */7 ": "never fires",
	} {
		if _, err := cron.Parse(line, "America/New_York"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q in it", line, err, want)
		}
	}
	for _, zone := range []string{"Mars/Olympus", "Local", "../etc", "localtime", "Factory", "posix/Europe/Berlin", "Europe//Berlin", "europe/berlin"} {
		if _, err := cron.Parse("* * * * *", zone); !errors.Is(err, cron.ErrTimezone) {
			t.Errorf("%q: got %v", zone, err)
		}
	}
	for _, zone := range []string{"", "UTC", "Etc/GMT+5", "America/Port-au-Prince", "America/Argentina/Buenos_Aires", "EST5EDT"} {
		if _, err := cron.Parse("* * * * *", zone); err != nil {
			t.Errorf("%q: got %v", zone, err)
		}
	}
}

func TestEventBridge(t *testing.T) {
	for line, want := range map[string][]string{
		"0 9 * * 1-5":    {"cron(0 9 ? * MON-FRI *)"},
		"*/20 * * * *":   {"cron(0,20,40 * * * ? *)"},
		"0 0 * * 6-7":    {"cron(0 0 ? * SUN,SAT *)"},
		"0 0 1,15 * 1":   {"cron(0 0 1,15 * ? *)", "cron(0 0 ? * MON *)"},
		"0 0 1-31 * 1":   {"cron(0 0 * * ? *)"},
		"0 0 31 feb mon": {"cron(0 0 ? 2 MON *)"},
	} {
		schedule, err := cron.Parse(line, "")
		if err != nil {
			t.Fatal(err)
		}
		if got := schedule.EventBridge(); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}
