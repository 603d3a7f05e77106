package cron

import (
	"fmt"
	"strconv"
	"strings"
)

// set holds the values of a field, one bit each.
type set uint64

func span(low, high, step int) set {
	var s set
	for value := low; value <= high; value += step {
		s |= 1 << value
	}
	return s
}

func (s set) has(value int) bool { return s&(1<<value) != 0 }

func (s set) values(yield func(int) bool) {
	for value := range 64 {
		if s.has(value) && !yield(value) {
			return
		}
	}
}

type field struct {
	name      string
	low, high int
	// names spell the values from low on.
	names []string
}

var (
	minuteField  = field{name: "minute", high: 59}
	hourField    = field{name: "hour", high: 23}
	dayField     = field{name: "day of month", low: 1, high: 31}
	monthField   = field{name: "month", low: 1, high: 12, names: strings.Fields("JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER")}
	weekdayField = field{name: "weekday", high: 7, names: strings.Fields("SUNDAY MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY")}

	fields = []field{minuteField, hourField, dayField, monthField, weekdayField}
)

func (f field) parse(list string) (set, error) {
	var all set
	for part := range strings.SplitSeq(list, ",") {
		values, err := f.parsePart(part)
		if err != nil {
			return 0, err
		}
		all |= values
	}
	return all, nil
}

func (f field) parsePart(part string) (set, error) {
	bounds, stepText, hasStep := strings.Cut(part, "/")
	step := 1
	if hasStep {
		most := f.high - f.low + 1
		number, err := strconv.ParseUint(stepText, 10, 8)
		if step = int(number); err != nil || step < 1 || step > most {
			return 0, fmt.Errorf("the step %q is not a number from 1 to %d", stepText, most)
		}
	}
	if bounds == "*" {
		return span(f.low, f.high, step), nil
	}
	from, to, isRange := strings.Cut(bounds, "-")
	low, err := f.parseValue(from)
	if err != nil {
		return 0, err
	}
	high := low
	if isRange {
		if high, err = f.parseValue(to); err != nil {
			return 0, err
		}
	} else if hasStep {
		high = f.high
	}
	if f.name == weekdayField.name && high == 0 && low > 0 {
		high = 7 // FRI-SUN
	}
	if high < low {
		return 0, fmt.Errorf("the range %q runs backwards: write it as two ranges with a comma", bounds)
	}
	return span(low, high, step), nil
}

func (f field) parseValue(text string) (int, error) {
	for i, name := range f.names {
		if len(text) >= 3 && strings.HasPrefix(name, strings.ToUpper(text)) {
			return f.low + i, nil
		}
	}
	value, err := strconv.ParseUint(text, 10, 8)
	switch {
	case err == nil && int(value) >= f.low && int(value) <= f.high:
		return int(value), nil
	case text == "?":
		return 0, fmt.Errorf("%q is not Unix cron: write *", text)
	case f.names != nil:
		return 0, fmt.Errorf("%q is not a number from %d to %d or a name such as %s", text, f.low, f.high, f.names[1][:3])
	}
	return 0, fmt.Errorf("%q is not a number from %d to %d", text, f.low, f.high)
}
