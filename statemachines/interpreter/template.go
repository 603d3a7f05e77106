package interpreter

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/statemachines/asl"
)

// template is JSON text with holes. A nil template gives back the data that it is applied to.
type template struct {
	holes []hole
	// tail follows the last hole.
	tail string
}

type hole struct {
	before string
	path   path
	// parsed says that the path stands inside States.StringToJson.
	parsed bool
}

func parseTemplate(fields asl.Template) (*template, error) {
	if fields == nil {
		return nil, nil
	}
	text, err := jsonvalue.Marshal(fields)
	if err != nil {
		return nil, err
	}
	t := &template{}
	return t, t.add(gjson.ParseBytes(text))
}

func (t *template) add(value gjson.Result) (err error) {
	if value.Type != gjson.JSON {
		t.tail += value.Raw
		return nil
	}
	t.tail += value.Raw[:1]
	separator := ""
	for key, member := range value.ForEach {
		t.tail, separator = t.tail+separator, ","
		name, isHole := strings.CutSuffix(key.Str, ".$")
		if value.IsObject() {
			t.tail += quote(name) + ":"
		}
		switch {
		case !isHole:
			err = t.add(member)
		case value.Get(gjson.Escape(name)).Exists():
			err = fmt.Errorf("the field %q is given twice", name)
		default:
			err = t.addHole(name, member.Str)
		}
		if err != nil {
			return err
		}
	}
	t.tail += value.Raw[len(value.Raw)-1:]
	return nil
}

func (t *template) addHole(name, source string) error {
	argument, parsed := strings.CutPrefix(source, "States.StringToJson(")
	if parsed {
		argument, parsed = strings.CutSuffix(argument, ")")
	}
	if !parsed {
		argument = source
	}
	if !strings.HasPrefix(argument, "$") {
		return fmt.Errorf("the field %q is not covered: only a path, or States.StringToJson of one, is", name+".$")
	}
	p, err := parsePath(asl.Path(argument))
	t.holes, t.tail = append(t.holes, hole{before: t.tail, path: p, parsed: parsed}), ""
	return err
}

func (t *template) apply(data string, in scope) (string, *Failure) {
	if t == nil {
		return data, nil
	}
	pieces := make([]string, 0, 16)
	for i := range t.holes {
		h := &t.holes[i]
		value, failure := h.path.get(data, in)
		if failure == nil && h.parsed {
			value, failure = stringToJSON(value, in)
		}
		if failure != nil {
			return "", failure
		}
		pieces = append(pieces, h.before, value)
	}
	return strings.Join(append(pieces, t.tail), ""), nil
}

func stringToJSON(value string, in scope) (string, *Failure) {
	argument := gjson.Parse(value)
	if argument.Type != gjson.String {
		return "", in.runtimeError("States.StringToJson takes a string, not %s.", value)
	}
	if strings.TrimSpace(argument.Str) == "" {
		return "null", nil
	}
	parsed, err := compact([]byte(argument.Str))
	if err != nil {
		return "", in.runtimeError("States.StringToJson cannot read %s: %v.", value, err)
	}
	return parsed, nil
}
