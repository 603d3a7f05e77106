package expression

import (
	"testing"

	"github.com/reprise/reprise/shared/failure"
)

func TestAVarThatNothingDefinesNeedsADefault(t *testing.T) {
	env := Env{"vars": map[string]any{"NULL": nil, "SET": "a"}}
	for code, want := range map[string]string{
		`vars.X ?? 1`: `1`, `vars["X"] ?? 1`: `1`, `vars.X?.a ?? 1`: `1`, `vars.X.a[0] ?? 1`: `1`, `vars.X ?? vars.Y ?? 1`: `1`,
		`vars.SET ?? 1`: `"a"`, `vars.NULL`: `null`, `"X" in vars`: `false`, `let vars = {}; vars.X`: `null`,
	} {
		got, err := parse(t, "${{ "+code+" }}").Eval(env, Options{})
		if err != nil || asJSON(t, got) != want {
			t.Errorf("%s gave %v, %v; want %s", code, got, err, want)
		}
	}
	for _, code := range []string{`vars.X`, `vars["X"]`, `vars?.X`, `vars.X?.a`, `vars.Y ?? vars.X`, `vars.X == nil`, `upper(vars.X) ?? 1`, `vars[vars.X] ?? 1`} {
		template := parse(t, "${{ "+code+" }}")
		_, err := template.Eval(env, Options{})
		wantFailure(t, err, failure.Expression, "set REPRISE_VAR_X,")
		for _, mention := range template.Mentions() {
			if mention.HasDefault == (mention.Name == "X") {
				t.Errorf("%s has the mention %+v", code, mention)
			}
		}
	}
}
