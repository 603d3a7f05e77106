// Package suggest words the end of a message about a name that is not known.
package suggest

import (
	"fmt"
	"strings"
)

// DidYouMean gives `; did you mean "x"?` for the choice that word looks like a slip for, or "".
func DidYouMean(word string, choices []string) string {
	if choice := Closest(word, choices); choice != "" {
		return fmt.Sprintf("; did you mean %q?", choice)
	}
	return ""
}

// Advice suggests the closest choice, or else lists them all.
func Advice(word string, choices []string) string {
	if hint := DidYouMean(word, choices); hint != "" || len(choices) == 0 {
		return hint
	}
	return "; expected " + AnyOf(choices)
}

// AnyOf lists choices as in "a, b or c".
func AnyOf(choices []string) string {
	const most = 30
	last := len(choices) - 1
	switch {
	case last == 0:
		return choices[0]
	case last >= most:
		return strings.Join(choices[:most], ", ") + ", …"
	}
	return strings.Join(choices[:last], ", ") + " or " + choices[last]
}

// longestChoice bounds the work of one comparison.
const longestChoice = 128

// Closest gives the choice that word looks like a slip for, or "".
func Closest(word string, choices []string) string {
	typed := letters(word)
	best, least := "", min(max(len(typed)/3, 1), 3)+1
	for _, choice := range choices {
		meant := letters(choice)
		if max(len(typed)-len(meant), len(meant)-len(typed)) >= least || len(meant) > longestChoice {
			continue
		}
		if edits := distance(typed, meant); edits < least && edits < len(typed) {
			best, least = choice, edits
		}
	}
	return best
}

var separators = strings.NewReplacer("_", "", "-", "")

// letters makes onFailure, on-failure and on_failure the same word.
func letters(word string) []rune { return []rune(separators.Replace(strings.ToLower(word))) }

// distance counts the insertions, deletions, replacements and swaps of neighbours from a to b.
func distance(a, b []rune) int {
	older, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := 1; i <= len(a); i++ {
		older, previous, row = previous, row, older
		row[0] = i
		for j := 1; j <= len(b); j++ {
			replace := previous[j-1]
			if a[i-1] != b[j-1] {
				replace++
			}
			row[j] = min(replace, previous[j]+1, row[j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
	}
	return row[len(b)]
}
