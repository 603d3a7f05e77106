package cron

import (
	"fmt"
	"strconv"
	"strings"
)

// EventBridge gives the Scheduler expressions that together fire at every tick, to be used with
// the same time zone. Scheduler reads only one day field of an expression, so a line that takes
// either field gives two, which may fire in the same minute. A line that needs both to match
// (`0 0 */2 * MON`) gives its weekdays, and the receiver must drop what fails Matches.
func (s *Schedule) EventBridge() []string {
	expression := func(days, weekdays string) string {
		return fmt.Sprintf("cron(%s %s %s %s %s *)",
			minuteField.format(s.minutes), hourField.format(s.hours), days, monthField.format(s.months), weekdays)
	}
	byDay, byWeekday := expression(dayField.format(s.days), "?"), expression("?", weekdayField.format(s.weekdays))
	everyDay, everyWeekday := s.days == span(1, 31, 1), s.weekdays == span(0, 6, 1)
	switch {
	case s.either && (everyDay || everyWeekday):
		return []string{expression("*", "?")}
	case s.either && s.daysExist():
		return []string{byDay, byWeekday}
	case everyWeekday:
		return []string{byDay}
	}
	return []string{byWeekday}
}

// daysExist reports whether any of the months has any of the days.
func (s *Schedule) daysExist() bool {
	lengths := [...]int{1: 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}
	for month := range s.months.values {
		if s.days&span(1, lengths[month], 1) != 0 {
			return true
		}
	}
	return false
}

// format writes values and ranges only, which mean the same in every dialect. Weekdays go by
// name, since Scheduler counts them from 1.
func (f field) format(values set) string {
	if values == span(f.low, f.high, 1) {
		return "*"
	}
	spell := strconv.Itoa
	if f.name == weekdayField.name {
		spell = func(value int) string { return f.names[value][:3] }
	}
	var parts []string
	for first := f.low; first <= f.high; first++ {
		if !values.has(first) {
			continue
		}
		last := first
		for values.has(last + 1) {
			last++
		}
		if last == first {
			parts = append(parts, spell(first))
		} else {
			parts = append(parts, spell(first)+"-"+spell(last))
		}
		first = last
	}
	return strings.Join(parts, ",")
}
