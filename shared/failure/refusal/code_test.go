package refusal

import (
	"errors"
	"fmt"
	"testing"
)

func TestEveryRefusalHasACode(t *testing.T) {
	for want, err := range map[Code]error{
		"conflict":  New(Conflict, "no"),
		"too_large": New(TooLarge, "no"),
		"repeats":   fmt.Errorf("wrapped: %w", Coded(Conflict, Repeats, "no")),
		"":          errors.New("a fault"),
	} {
		if got := CodeOf(err); got != want {
			t.Errorf("%v has the code %q, want %q", err, got, want)
		}
	}
}
