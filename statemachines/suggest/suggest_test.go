package suggest

import "testing"

func TestAdvice(t *testing.T) {
	choices := []string{"on_failure", "retry", "id"}
	for word, want := range map[string]string{
		"onFailure": `; did you mean "on_failure"?`,
		"rerty":     `; did you mean "retry"?`,
		"x":         "; expected on_failure, retry or id",
		"timeout":   "; expected on_failure, retry or id",
	} {
		if got := Advice(word, choices); got != want {
			t.Errorf("%s: got %q, want %q", word, got, want)
		}
	}
}
