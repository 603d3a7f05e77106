package expression

import (
	"encoding/json"
	"fmt"
	"math"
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

	"int": {1, 1, toInt}, "decimal": {1, 1, toDecimal}, "float": {1, 1, toDecimal}, "abs": {1, 1, abs}, "log2": {1, 1, log2},
	"ceil": {1, 1, toward}, "floor": {1, 1, toward}, "round": {1, 2, round}, "fixed": {2, 2, fixed},
	"max": {1, many, extreme}, "min": {1, many, extreme}, "mean": {1, many, mean}, "median": {1, many, median},
	"bitand": {2, 2, onBits}, "bitor": {2, 2, onBits}, "bitxor": {2, 2, onBits}, "bitnand": {2, 2, onBits},
	"bitnot": {1, 1, onBits}, "bitshl": {2, 2, onBits}, "bitshr": {2, 2, onBits}, "bitushr": {2, 2, onBits},

	"string": {1, 1, toString}, "upper": {1, 1, onText}, "lower": {1, 1, onText},
	"trim": {1, 2, onText}, "trimPrefix": {1, 2, onText}, "trimSuffix": {1, 2, onText},
	"hasPrefix": {2, 2, onText}, "hasSuffix": {2, 2, onText}, "indexOf": {2, 2, indexOf}, "lastIndexOf": {2, 2, indexOf},
	"split": {2, 3, split}, "splitAfter": {2, 3, split}, "replace": {3, 4, replace}, "repeat": {2, 2, repeat}, "join": {1, 2, join},
	"toJSON": {1, 1, toJSON}, "fromJSON": {1, 1, fromJSON},
	"toCSV": {1, 3, toCSV}, "fromCSV": {1, 2, fromCSV}, "fromXML": {1, 1, fromXML},
	"toBase64": {1, 1, toBase64}, "fromBase64": {1, 1, fromBase64}, "file": {1, 2, makeFile},
	"sha256": {1, 2, toSHA256}, "hmac": {2, 3, toHMAC}, "uuid": {0, 0, newUUID},

	"now": {0, 1, now}, "date": {1, 4, library}, "duration": {1, 1, toDuration}, "timezone": {1, 1, onText},

	"first": {1, 1, end}, "last": {1, 1, end}, "take": {2, 2, library}, "reverse": {1, 1, library},
	"uniq": {1, 1, uniq}, "concat": {1, many, concat}, "flatten": {1, 1, flatten}, "sort": {1, 2, sort},
	"keys": {1, 1, fields}, "values": {1, 1, fields}, "toPairs": {1, 1, fields}, "fromPairs": {1, 1, fromPairs}, "merge": {2, many, merge},
}

// volatile are the functions whose result does not follow from their arguments.
var volatile = map[string]bool{"now": true, "uuid": true}

func (f function) arity() string {
	switch {
	case f.most == many:
		return fmt.Sprintf("%d or more arguments", f.least)
	case f.least < f.most:
		return fmt.Sprintf("%d to %d arguments", f.least, f.most)
	case f.most == 0:
		return "no arguments"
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
	switch value := args[0].(type) {
	case *fileValue:
		return "file"
	case json.Number:
		if spelledWhole(string(value)) {
			return "int"
		}
		return "float"
	}
	return library(e, name, args)
}
