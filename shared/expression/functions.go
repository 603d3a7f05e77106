package expression

import (
	"fmt"
	"math"
	"time"
	_ "time/tzdata" // Lambda's runtime has no zone files.

	"github.com/reprise/reprise/shared/clock"
)

// function is one that takes no predicate.
type function struct {
	least, most int
	run         func(e *evaluation, name string, args []any) any
}

const many = math.MaxInt

// functions go to expr's own code through library, unless that would lose digits, give a
// different result each time, or allocate without a bound.
var functions = map[string]function{
	"type": {1, 1, typeOf}, "len": {1, 1, library}, "get": {2, 2, get},

	"int": {1, 1, toInt}, "float": {1, 1, library}, "abs": {1, 1, abs}, "log2": {1, 1, library},
	"ceil": {1, 1, rounded}, "floor": {1, 1, rounded}, "round": {1, 1, rounded},
	"max": {1, many, extreme}, "min": {1, many, extreme}, "mean": {1, many, average}, "median": {1, many, average},
	"bitand": {2, 2, library}, "bitor": {2, 2, library}, "bitxor": {2, 2, library}, "bitnand": {2, 2, library},
	"bitnot": {1, 1, library}, "bitshl": {2, 2, shiftLeft}, "bitshr": {2, 2, library}, "bitushr": {2, 2, library},

	"string": {1, 1, toString}, "upper": {1, 1, onText}, "lower": {1, 1, onText},
	"trim": {1, 2, onText}, "trimPrefix": {1, 2, onText}, "trimSuffix": {1, 2, onText},
	"hasPrefix": {2, 2, onText}, "hasSuffix": {2, 2, onText}, "indexOf": {2, 2, indexOf}, "lastIndexOf": {2, 2, indexOf},
	"split": {2, 3, split}, "splitAfter": {2, 3, split}, "replace": {3, 4, replace}, "repeat": {2, 2, repeat}, "join": {1, 2, join},
	"toJSON": {1, 1, toJSON}, "fromJSON": {1, 1, fromJSON},
	"toBase64": {1, 1, toBase64}, "fromBase64": {1, 1, fromBase64}, "file": {1, 2, makeFile},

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

func onText(e *evaluation, name string, args []any) any {
	for _, arg := range args {
		textOf(name, arg)
	}
	return library(e, name, args)
}

func typeOf(e *evaluation, name string, args []any) any {
	if _, isFile := args[0].(*fileValue); isFile {
		return "file"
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
