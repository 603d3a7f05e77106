package secret

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
)

func TestSources(t *testing.T) {
	t.Setenv(EnvPrefix+"PAY", "k")
	t.Setenv(EnvPrefix+"EMPTY", "")
	for _, source := range []Source{Env{}, Static{"PAY": "k", "EMPTY": ""}} {
		if value, err := source.Get(t.Context(), "PAY"); value != "k" || err != nil {
			t.Errorf("%T gave %q, %v", source, value, err)
		}
		for _, name := range []string{"EMPTY", "ABSENT"} {
			if _, err := source.Get(t.Context(), name); !errors.Is(err, ErrMissing) || !strings.Contains(err.Error(), name) {
				t.Errorf("%T gave %v for %s", source, err, name)
			}
		}
	}
}

func TestEchoesAreMasked(t *testing.T) {
	const value = `pä/s"s <w>+rd`
	var redactor Redactor
	redactor.Add(value + "\n")
	for _, echo := range []string{
		value, value + "\n",
		`pä/s\"s <w>+rd`, `pä/s\"s \u003cw\u003e+rd`, `p\u00e4/s\"s <w>+rd`, `p\u00e4\/s\"s <w>+rd`,
		`p%C3%A4%2Fs%22s+%3Cw%3E%2Brd`, `p%C3%A4%2Fs%22s%20%3Cw%3E%2Brd`, `p%c3%a4%2fs%22s%20%3cw%3e%2brd`,
		`pä/s&#34;s &lt;w&gt;+rd`,
		base64.StdEncoding.EncodeToString([]byte(value)), base64.RawURLEncoding.EncodeToString([]byte(value)),
	} {
		if got := redactor.Text("got " + echo + "."); got != "got [secret]." {
			t.Errorf("%s became %s", echo, got)
		}
	}
	for _, user := range []string{"a:", "ab:", "abc:"} {
		basic := base64.StdEncoding.EncodeToString([]byte(user + value + ":x"))
		if got := redactor.Text(basic); !strings.Contains(got, Mask) || len(got) > len(Mask)+12 {
			t.Errorf("%s became %s", basic, got)
		}
	}
}

func TestNoPartOfAnOverlappingSecretIsLeft(t *testing.T) {
	var redactor Redactor
	for _, value := range []string{"abc", "abcdef", "efgh", "secret"} {
		redactor.Add(value)
	}
	const want = "[secret] [secret] [secret] d"
	got := redactor.Text("abcdefgh abc secret d")
	if again := redactor.Text(got); got != want || again != want {
		t.Errorf("got %q, then %q", got, again)
	}
}

func TestTreesAreMaskedInACopy(t *testing.T) {
	var redactor Redactor
	if redactor.Add(" "); !redactor.Empty() {
		t.Error("a blank value is masked")
	}
	redactor.Add("4711")
	tree := map[string]any{"k4711": []any{"pin 4711", json.Number("4711"), 4711, json.Number("1.50"), true, nil}}
	want := map[string]any{"k[secret]": []any{"pin [secret]", Mask, Mask, json.Number("1.50"), true, nil}}
	if got := redactor.Value(tree); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
	if first := tree["k4711"].([]any)[0]; first != "pin 4711" {
		t.Errorf("the original now holds %v", first)
	}
}
