package expression

import (
	"fmt"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/parser"

	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/jsonvalue"
)

// ClockKey is the entry of an Env that holds the clock.Clock for `now()`. No expression can name it.
const ClockKey = "$clock"

type program struct {
	code     string
	refs     Refs
	mentions []Mention
}

func compile(code string, offset int) (*program, error) {
	tree, err := parser.Parse(code)
	if err != nil {
		return nil, syntaxError(offset, "%v", err)
	}
	p := &program{code: code}
	for _, u := range freeUses(tree.Node) {
		if err := p.record(u, offset+u.root.Location().From); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// Eval gives the value of a single expression, or else the text with the values written in.
func (t *Template) Eval(env Env, options Options) (any, error) {
	text := t.literals[0]
	for i, p := range t.programs {
		value, err := expr.Eval(p.code, map[string]any(env))
		if err != nil {
			return nil, failure.New(failure.Expression, "%s: %v", p.code, err)
		}
		if t.IsSingle() && options.Style == Plain {
			return value, nil
		}
		if _, isText := value.(string); !isText {
			value, _ = jsonvalue.Marshal(value)
		}
		text += fmt.Sprintf("%s%s", value, t.literals[i+1])
	}
	return text, nil
}
