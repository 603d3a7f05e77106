package expression

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"
	_ "time/tzdata" // Lambda's runtime has no zone files.
	"unicode/utf8"

	"github.com/expr-lang/expr/builtin"

	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/limits"
)

// function is one of expr's functions that takes no predicate.
type function struct {
	least, most int
	run         func(e *evaluation, name string, args []any) any
}

const many = math.MaxInt

// functions go to expr's own code through library, unless that would lose digits, give a
// different result each time, or allocate without a bound.
var functions = map[string]function{
	"type": {1, 1, library}, "len": {1, 1, library}, "get": {2, 2, get},

	"int": {1, 1, toInt}, "float": {1, 1, library}, "abs": {1, 1, abs}, "log2": {1, 1, library},
	"ceil": {1, 1, rounded}, "floor": {1, 1, rounded}, "round": {1, 1, rounded},
	"max": {1, many, extreme}, "min": {1, many, extreme}, "mean": {1, many, average}, "median": {1, many, average},
	"bitand": {2, 2, library}, "bitor": {2, 2, library}, "bitxor": {2, 2, library}, "bitnand": {2, 2, library},
	"bitnot": {1, 1, library}, "bitshl": {2, 2, shiftLeft}, "bitshr": {2, 2, library}, "bitushr": {2, 2, library},

	"string": {1, 1, toString}, "upper": {1, 1, onText}, "lower": {1, 1, onText},
	"trim": {1, 2, onText}, "trimPrefix": {1, 2, onText}, "trimSuffix": {1, 2, onText},
	"hasPrefix": {2, 2, onText}, "hasSuffix": {2, 2, onText}, "indexOf": {2, 2, indexOf}, "lastIndexOf": {2, 2, indexOf},
	"split": {2, 3, split}, "splitAfter": {2, 3, split}, "replace": {3, 4, replace}, "repeat": {2, 2, repeat}, "join": {1, 2, join},
	"toJSON": {1, 1, toJSON}, "fromJSON": {1, 1, fromJSON}, "toBase64": {1, 1, onText}, "fromBase64": {1, 1, onText},

	"now": {0, 1, now}, "date": {1, 4, library}, "duration": {1, 1, onText}, "timezone": {1, 1, onText},

	"first": {1, 1, end}, "last": {1, 1, end}, "take": {2, 2, library}, "reverse": {1, 1, library},
	"uniq": {1, 1, uniq}, "concat": {1, many, concat}, "flatten": {1, 1, flatten}, "sort": {1, 2, sort},
	"keys": {1, 1, fields}, "values": {1, 1, fields}, "toPairs": {1, 1, fields}, "fromPairs": {1, 1, fromPairs}, "merge": {2, many, merge},
}

func (f function) arity() string {
	switch {
	case f.most == many:
		return fmt.Sprintf("%d or more arguments", f.least)
	case f.least < f.most:
		return fmt.Sprintf("%d to %d arguments", f.least, f.most)
	case f.most == 1:
		return "1 argument"
	}
	return fmt.Sprintf("%d arguments", f.most)
}

func (e *evaluation) call(name string, args []any) any {
	for _, arg := range args {
		if text, ok := arg.(string); ok {
			e.scan(text)
		}
	}
	return functions[name].run(e, name, args)
}

// library calls expr's own function, whose result is at most a few times its arguments in size.
func library(e *evaluation, name string, args []any) any {
	return e.built(callLibrary(name, args))
}

func callLibrary(name string, args []any) (result any) {
	opened := make([]any, len(args))
	for i, arg := range args {
		opened[i] = native(arg)
	}
	var err error
	switch f := builtin.Builtins[builtin.Index[name]]; {
	case f.Fast != nil:
		result = f.Fast(opened[0])
	case f.Safe != nil:
		result, _, err = f.Safe(math.MaxInt, opened...)
	default:
		result, err = f.Func(opened...)
	}
	if err != nil {
		panic(err)
	}
	if float, ok := result.(float64); ok {
		return finite(float)
	}
	return result
}

func onText(e *evaluation, name string, args []any) any {
	for _, arg := range args {
		textOf(name, arg)
	}
	return library(e, name, args)
}

func toInt(e *evaluation, name string, args []any) any {
	if n, ok := asNumber(args[0]); ok {
		return n.truncated()
	}
	return library(e, name, args)
}

func abs(_ *evaluation, name string, args []any) any {
	if numberOf(name, args[0]).float < 0 {
		return sign("-", args[0])
	}
	return args[0]
}

func rounded(e *evaluation, name string, args []any) any {
	if numberOf(name, args[0]).whole {
		return args[0]
	}
	// Adding zero turns -0 into 0.
	return library(e, name, args).(float64) + 0
}

func shiftLeft(_ *evaluation, name string, args []any) any {
	value, by := intOf(name, args[0]), intOf(name, args[1])
	shifted := callLibrary(name, []any{value, by}).(int)
	if shifted>>by != value {
		panic(errOverflow)
	}
	return shifted
}

// indexOf counts in characters, as len and slices do.
func indexOf(e *evaluation, name string, args []any) any {
	at := onText(e, name, args).(int)
	if at < 0 {
		return at
	}
	return utf8.RuneCountInString(args[0].(string)[:at])
}

// occurrences is how often a function with an optional count at args[at] acts on its text.
func occurrences(name string, args []any, at int) int {
	count := strings.Count(textOf(name, args[0]), textOf(name, args[1]))
	if len(args) > at && intOf(name, args[at]) >= 0 {
		return min(count, intOf(name, args[at]))
	}
	return count
}

func split(e *evaluation, name string, args []any) any {
	e.reserve(occurrences(name, args, 2)+1, 2*elementBytes)
	parts := callLibrary(name, args).([]string)
	list := make([]any, len(parts))
	for i, part := range parts {
		list[i] = part
	}
	return list
}

func replace(e *evaluation, name string, args []any) any {
	e.reserve(occurrences(name, args, 3), len(textOf(name, args[2])))
	e.built(args[0])
	return callLibrary(name, args)
}

func repeat(e *evaluation, name string, args []any) any {
	text, count := textOf(name, args[0]), intOf(name, args[1])
	if count < 0 {
		panic(errors.New("repeat needs a count of 0 or more"))
	}
	e.reserve(count, len(text))
	return strings.Repeat(text, count)
}

func join(e *evaluation, name string, args []any) any {
	list, separator := listOf(name, args[0]), ""
	if len(args) > 1 {
		separator = textOf(name, args[1])
	}
	e.spend(len(list) * compareCost)
	e.reserve(len(list), len(separator))
	parts := make([]string, len(list))
	for i, element := range list {
		text, ok := scalarText(element)
		if !ok || element == nil {
			panic(fmt.Errorf("join cannot write %s, at position %d", describe(element), i))
		}
		e.reserve(len(text), 1)
		parts[i] = text
	}
	return strings.Join(parts, separator)
}

func toString(e *evaluation, _ string, args []any) any {
	if text, ok := scalarText(args[0]); ok {
		return e.built(text)
	}
	return e.encode(args[0], "")
}

func toJSON(e *evaluation, _ string, args []any) any { return e.encode(args[0], "  ") }

func (e *evaluation) encode(value any, indent string) any {
	held := e.held
	x := exporter{evaluation: e, limit: limits.OutputBytes, indent: len(indent)}
	tree, _ := x.tree(value, 0)
	e.spend(x.size * compareCost)
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(tree); err != nil {
		panic(err)
	}
	e.held = held
	return e.built(strings.TrimSuffix(out.String(), "\n"))
}

func fromJSON(e *evaluation, name string, args []any) any {
	text := textOf(name, args[0])
	e.reserve(len(text), 1)
	e.reserve(strings.Count(text, ",")+strings.Count(text, "["), elementBytes)
	e.reserve(strings.Count(text, "{"), objectBytes)
	if jsonvalue.CheckDepth([]byte(text)) != nil {
		panic(errDeep)
	}
	value, err := jsonvalue.Decode([]byte(text))
	if err != nil {
		panic(fmt.Errorf("fromJSON was not given JSON: %w", err))
	}
	return value
}

func now(e *evaluation, name string, args []any) any {
	source, ok := e.env[ClockKey].(clock.Clock)
	if !ok {
		source = clock.Real{}
	}
	zone := time.UTC
	if len(args) > 0 {
		zone = as[*time.Location](name, args[0])
	}
	return source.Now().Truncate(time.Millisecond).In(zone)
}
