package expression

import (
	"fmt"
	"reflect"
	"time"
	"unicode/utf8"
)

// absent is what a `?.` gives when there is nothing to look into. It passes through the rest of
// its path, at whose end it becomes null.
type absent struct{}

func present(value any) any {
	if _, isAbsent := value.(absent); isAbsent {
		return nil
	}
	return value
}

// missing ends a path at a value that cannot be looked into in the way asked.
func missing(base any, optional bool, format string, args ...any) any {
	if _, isAbsent := base.(absent); isAbsent || optional {
		return absent{}
	}
	panic(fmt.Errorf(format, args...))
}

func (e *evaluation) member(base any, optional bool, key any) any {
	switch base := base.(type) {
	case map[string]any:
		return base[keyOf(key)]
	case *secretValue:
		return e.secretMember(base, key)
	case *fileValue:
		switch key {
		case "type":
			return base.Type
		case "bytes":
			return base.Size
		}
	}
	if !isNumber(key) {
		return missing(base, optional, "cannot read %s of %s", keyOf(key), describe(base))
	}
	index := intOf("an index", key)
	length, ok := e.length(base)
	if !ok {
		return missing(base, optional, "cannot read [%d] of %s", index, describe(base))
	}
	if index < -length || index >= length {
		return missing(base, optional, "index %d is out of range: the length is %d", index, length)
	}
	index = fromStart(index, length)
	if list, ok := base.([]any); ok {
		return list[index]
	}
	return characters(base.(string), index, index+1)
}

func (e *evaluation) slice(base any, optional bool, from, to any) any {
	length, ok := e.length(base)
	if !ok {
		return missing(base, optional, "cannot take a slice of %s", describe(base))
	}
	start, end := 0, length
	if to != nil {
		end = fromStart(intOf("a slice", to), length)
	}
	if from != nil {
		start = min(fromStart(intOf("a slice", from), length), end)
	}
	if list, ok := base.([]any); ok {
		return list[start:end:end]
	}
	return characters(base.(string), start, end)
}

// length counts a text in characters, so that no index or slice splits one.
func (e *evaluation) length(value any) (int, bool) {
	switch value := value.(type) {
	case []any:
		return len(value), true
	case string:
		e.scan(value)
		return utf8.RuneCountInString(value), true
	}
	return 0, false
}

func fromStart(index, length int) int {
	if index < 0 {
		return max(index+length, 0)
	}
	return min(index, length)
}

func characters(text string, from, to int) string {
	start, count := len(text), 0
	for at := range text {
		if count == from {
			start = at
		}
		if count == to {
			return text[start:at]
		}
		count++
	}
	return text[start:]
}

// method calls one of Go's methods on a time or a duration. Data has none.
func (e *evaluation) method(base any, optional bool, name string, args []any) any {
	var method reflect.Value
	switch base.(type) {
	case time.Time, time.Duration, time.Month, time.Weekday, *time.Location:
		method = reflect.ValueOf(base).MethodByName(name)
	}
	if !method.IsValid() {
		return missing(base, optional && base == nil, "%s has no method %s", describe(base), name)
	}
	if want := method.Type().NumIn(); len(args) != want {
		panic(fmt.Errorf("%s takes %s, not %d", name, function{least: want, most: want}.arity(), len(args)))
	}
	in := make([]reflect.Value, len(args))
	for i, arg := range args {
		if in[i] = reflect.ValueOf(native(arg)); arg == nil || in[i].Type() != method.Type().In(i) {
			panic(fmt.Errorf("%s cannot take %s", name, describe(arg)))
		}
	}
	return e.built(method.Call(in)[0].Interface())
}
