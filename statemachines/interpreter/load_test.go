package interpreter_test

import (
	"strings"
	"testing"
)

func TestLoadRefuses(t *testing.T) {
	const branch = `{"StartAt":"B","States":{"B":{"Type":"Succeed"}}}`
	for _, c := range []struct{ states, want string }{
		{`"B":{"Type":"Succeed"}`, `leads to "A"`},
		{`"A":{"Type":"Succeed"},"B":{"Type":"Succeed"}`, `"B": no transition`},
		{`"A":{"Type":"Pass","Next":"A"}`, "no path"},
		{`"A":{"Type":"Pass"}`, "either Next or End"},
		{`"A":{"Type":"Pass","Next":"` + strings.Repeat("x", 81) + `"}`, "1 to 80"},
		{`"A":{"Type":"Jump"}`, "not a type"},
		{`"A":{"Type":"Pass","End":true,"Retry":[]}`, "Retry is not covered in a Pass"},
		{`"A":{"Type":"Pass","End":true,"Assign":{}}`, "Assign"},
		{`"A":{"Type":"Pass","End":true,"InputPath":"$.a[*]"}`, "$.a[*]"},
		{`"A":{"Type":"Pass","End":true,"InputPath":"a"}`, "begin with $"},
		{`"A":{"Type":"Pass","End":true,"InputPath":"$$.Execution.RoleArn"}`, "context path"},
		{`"A":{"Type":"Pass","End":true,"ResultPath":"$.a[0]"}`, "ResultPath"},
		{`"A":{"Type":"Pass","End":true,"Parameters":{"a.$":"States.UUID()"}}`, `"a.$"`},
		{`"A":{"Type":"Pass","End":true,"Parameters":{"a.$":"$","a":1}}`, "twice"},
		{`"A":{"Type":"Wait","End":true}`, "one of Seconds"},
		{`"A":{"Type":"Wait","End":true,"SecondsPath":null}`, "can be null"},
		{`"A":{"Type":"Choice","Choices":[{"Variable":"$.a","Next":"A"}]}`, "one test"},
		{`"A":{"Type":"Task","End":true,"Resource":"arn:aws:states:::sns:publish"}`, "Resource"},
		{`"A":{TASK,"End":true,"TimeoutSeconds":1,"TimeoutSecondsPath":"$.a"}`, "either TimeoutSeconds"},
		{`"A":{TASK,"End":true,"Retry":[{"ErrorEquals":["States.ALL","X"]}]}`, "alone"},
		{`"A":{TASK,"End":true,"Retry":[{"ErrorEquals":["States.ALL"]},{"ErrorEquals":["X"]}]}`, "last"},
		{`"A":{TASK,"End":true,"Retry":[{"ErrorEquals":["X"],"BackoffRate":0.5}]}`, "out of range"},
		{`"A":{"Type":"Parallel","End":true,"Branches":[` + branch + `,` + branch + `]}`, "in use"},
		{`"A":{"Type":"Parallel","Next":"B","Branches":[{"StartAt":"C","States":{"C":{"Type":"Pass","Next":"D"}}}]},` +
			`"B":{"Type":"Pass","Next":"D"},"D":{"Type":"Succeed"}`, `leads to "D"`},
		{`"A":{"Type":"Map","End":true,"ItemProcessor":{"ProcessorConfig":{"Mode":"DISTRIBUTED"},` + branch[1:] + `}`, "inline"},
	} {
		if _, err := load(definitionOf(c.states)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s\ngot %v, want an error with %q", c.states, err, c.want)
		}
	}
}
