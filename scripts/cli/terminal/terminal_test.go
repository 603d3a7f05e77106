package terminal

import (
	"os"
	"strings"
	"testing"
)

// live is a screen that believes itself a terminal, of 80 by 24 since its size cannot be had.
func live(t *testing.T, color bool) (*Screen, *strings.Builder) {
	file, err := os.Open(os.DevNull)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	var out strings.Builder
	return &Screen{out: &out, file: file, color: color}, &out
}

func same(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestControlCharactersAreEscaped(t *testing.T) {
	same(t, Clean("a\x1b]0;x\a\r\nb\u009b\u202e\x7f\x9b é👩‍👧"), `a\u001b]0;x\u0007  b\u009b\u202e\u007f`+"\ufffd é👩‍👧")
	same(t, CleanLines("a\n\rb"), "a\n\\u000db")
}

func TestAPipeGetsPlainLinesOnly(t *testing.T) {
	var out strings.Builder
	screen := New(&out)
	screen.Draw(Plain.Linef("busy"))
	screen.Print(screen.Columns([]Line{{Green.Mark("✓"), Green.Text("日本")}, Plain.Linef("x"), nil}, []Line{Plain.Linef("a"), nil, Plain.Linef("y")})...)
	same(t, out.String(), "日本  x\na        y\n")
}

func TestDrawnLinesAreCutAndReplaced(t *testing.T) {
	screen, out := live(t, true)
	screen.Draw(Plain.Linef("%s", strings.Repeat("日", 50)), nil)
	screen.Print(Line{Red.Mark("✗"), Plain.Text("over")})
	same(t, out.String(), strings.Repeat("日", 39)+"…\n\n\x1b[A\x1b[A\r\x1b[J\x1b[31m✗ \x1b[0mover\n")

	screen, out = live(t, false)
	screen.Draw(make([]Line, 40)...)
	same(t, out.String(), strings.Repeat("\n", 21)+"  and 19 more\n")
}

func TestWrapBreaksBetweenWords(t *testing.T) {
	screen, out := live(t, false)
	word := strings.Repeat("w", 30)
	screen.Print(screen.Wrap(Dim.Text(strings.Repeat(word+" ", 9)), 2, 2)...)
	row := "  " + word + " " + word
	same(t, out.String(), row+"\n"+row+" "+word[:15]+"…\n")
}
