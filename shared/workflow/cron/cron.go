// Package cron reads five-field Unix cron lines, and gives their ticks and their EventBridge
// Scheduler expressions. Cron libraries keep their own rules for clock changes and do not show
// their fields, and both must agree with Scheduler here.
package cron

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
	_ "time/tzdata" // Lambda's provided runtime and many laptops have no zone files.
)

// ErrTimezone is wrapped by Parse's error when the zone is at fault, and not the line.
var ErrTimezone = errors.New("unknown time zone")

// horizonYears covers the longest gap between ticks: February 29 on one weekday, 40 years.
const horizonYears = 41

var shorthands = map[string]string{
	"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@midnight": "0 0 * * *", "@weekly": "0 0 * * 0",
	"@monthly": "0 0 1 * *", "@yearly": "0 0 1 1 *", "@annually": "0 0 1 1 *",
}

// Schedule is a cron line in a time zone.
type Schedule struct {
	minutes, hours, days, months, weekdays set
	// either is set when neither day field starts with `*`. Vixie cron then takes a day that
	// matches one of them, and otherwise only a day that matches both.
	either bool
	zone   *time.Location
}

// Parse reads a line for an IANA zone; an empty one is UTC. It refuses a line that never fires.
func Parse(line, timezone string) (*Schedule, error) {
	words := strings.Fields(line)
	if long, ok := shorthands[strings.ToLower(strings.TrimSpace(line))]; ok {
		words = strings.Fields(long)
	}
	if len(words) != len(fields) {
		return nil, fmt.Errorf("the cron line %q must have 5 fields (minute, hour, day of month, month, weekday), and has %d", line, len(words))
	}
	s := &Schedule{either: words[2][0] != '*' && words[4][0] != '*'}
	var err error
	for i, into := range []*set{&s.minutes, &s.hours, &s.days, &s.months, &s.weekdays} {
		if *into, err = fields[i].parse(words[i]); err != nil {
			return nil, fmt.Errorf("in the %s field of the cron line %q, %w", fields[i].name, line, err)
		}
	}
	if s.weekdays.has(7) {
		s.weekdays = s.weekdays&^(1<<7) | 1
	}
	if s.zone, err = time.LoadLocation(timezone); err != nil || !isIANA(timezone) {
		return nil, fmt.Errorf("%w %q: write an IANA name such as Europe/Berlin or UTC", ErrTimezone, timezone)
	}
	if _, fires := s.Next(time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)); !fires {
		return nil, fmt.Errorf("the cron line %q never fires: the calendar has no such time", line)
	}
	return s, nil
}

var zoneName = regexp.MustCompile(`^([A-Z][\w+-]*(/[A-Z][\w+-]*)*)?$`)

// isIANA rules out what only a laptop's zone folder gives, and AWS would refuse: `localtime`,
// `posix/Europe/Berlin`, or `europe/berlin` on a file system that ignores case.
func isIANA(zone string) bool {
	return zoneName.MatchString(zone) && zone != "Local" && zone != "Factory"
}

// Next is the first tick after the given time, in UTC. A local time that a clock change skips
// has no tick, and one that it repeats has only the first.
func (s *Schedule) Next(after time.Time) (time.Time, bool) {
	start := s.Wall(after)
	end := start.AddDate(horizonYears, 0, 0)
	for day := start.Truncate(24 * time.Hour); day.Before(end); day = day.AddDate(0, 0, 1) {
		if !s.firesOn(day) {
			continue
		}
		for hour := range s.hours.values {
			for minute := range s.minutes.values {
				wall := day.Add(time.Duration(hour)*time.Hour + time.Duration(minute)*time.Minute)
				if !wall.After(start) {
					continue
				}
				if tick, exists := s.firstShowing(wall); exists && tick.After(after) {
					return tick, true
				}
			}
		}
	}
	return time.Time{}, false
}

// Matches reports whether the zone's clocks show a minute of the line at the given time.
func (s *Schedule) Matches(at time.Time) bool {
	wall := s.Wall(at)
	return s.firesOn(wall) && s.hours.has(wall.Hour()) && s.minutes.has(wall.Minute())
}

// Wall is what the zone's clocks show at the given time, written as if it were UTC.
func (s *Schedule) Wall(at time.Time) time.Time { return at.UTC().Add(s.offset(at)) }

func (s *Schedule) offset(at time.Time) time.Duration {
	_, seconds := at.In(s.zone).Zone()
	return time.Duration(seconds) * time.Second
}

// firstShowing finds the first moment at which the clocks show wall. time.Date does not say
// which of two it picks.
func (s *Schedule) firstShowing(wall time.Time) (time.Time, bool) {
	for _, probe := range []time.Duration{-24 * time.Hour, 24 * time.Hour} {
		if at := wall.Add(-s.offset(wall.Add(probe))); s.Wall(at).Equal(wall) {
			return at, true
		}
	}
	return time.Time{}, false
}

func (s *Schedule) firesOn(day time.Time) bool {
	if !s.months.has(int(day.Month())) {
		return false
	}
	byDay, byWeekday := s.days.has(day.Day()), s.weekdays.has(int(day.Weekday()))
	if s.either {
		return byDay || byWeekday
	}
	return byDay && byWeekday
}
