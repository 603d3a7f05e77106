package duration

import (
	"strings"
	"testing"
	"time"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"90": 90 * time.Second, "0.5": 500 * time.Millisecond, "250ms": 250 * time.Millisecond,
		"1h 30m": 90 * time.Minute, "7d": 168 * time.Hour, "1.5d2h": 38 * time.Hour,
	} {
		if got, err := Parse(text); got != want || err != nil {
			t.Errorf("%q gave %v, %v; want %v", text, got, err, want)
		}
	}
	for text, words := range map[string]string{"": "not a duration", "soon": "not a duration", "-1h": "not a duration", "999999d": "too long"} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%q gave %v, want %q", text, err, words)
		}
	}
}
