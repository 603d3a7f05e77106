package expression

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/expr-lang/expr/vm/runtime"
)

func (e *evaluation) operate(operator string, left, right any) any {
	switch operator {
	case "==":
		return e.equal(left, right, 0)
	case "!=":
		return !e.equal(left, right, 0)
	case "<":
		return e.compare(left, right) < 0
	case "<=":
		return e.compare(left, right) <= 0
	case ">":
		return e.compare(left, right) > 0
	case ">=":
		return e.compare(left, right) >= 0
	case "in":
		return e.contains(right, left)
	case "..":
		return e.between(intOf("a range", left), intOf("a range", right))
	}

	a, leftIsNumber := asNumber(left)
	b, rightIsNumber := asNumber(right)
	if leftIsNumber && rightIsNumber {
		return e.result(e.arithmetic(operator, a, b))
	}
	if duration, ok := left.(time.Duration); ok && rightIsNumber && (operator == "*" || operator == "/") {
		return e.scale(operator, duration, b)
	}
	if duration, ok := right.(time.Duration); ok && leftIsNumber && operator == "*" {
		return e.scale(operator, duration, a)
	}
	first, leftIsText := left.(string)
	second, rightIsText := right.(string)
	if operator == "+" && leftIsText && rightIsText {
		e.reserve(len(first)+len(second), 1)
		return first + second
	}
	if leftIsText || rightIsText {
		refuseFile(left)
		refuseFile(right)
	}
	if apply := timeOperators[operator]; apply != nil && (isTemporal(left) || isTemporal(right)) {
		return retold(operator, []any{left, right}, func(opened []any) any { return apply(opened[0], opened[1]) })
	}
	panic(fmt.Errorf("%s does not work on %s and %s", operator, describe(left), describe(right)))
}

var timeOperators = map[string]func(a, b any) any{"+": runtime.Add, "-": runtime.Subtract, "*": runtime.Multiply}

func isTemporal(value any) bool {
	switch value.(type) {
	case time.Time, time.Duration:
		return true
	}
	return false
}

func (e *evaluation) equal(left, right any, depth int) bool {
	e.spend(compareCost)
	if depth > maxDepth {
		panic(errDeep)
	}
	if left == nil || right == nil {
		return left == nil && right == nil
	}
	refuseSecret(left)
	refuseSecret(right)
	same := func(a, b any) bool { return e.equal(a, b, depth+1) }
	switch a := left.(type) {
	case string:
		b, ok := right.(string)
		if len(a) == len(b) {
			e.scan(a)
		}
		return ok && a == b
	case *fileValue:
		b, ok := right.(*fileValue)
		return ok && e.sameFile(a, b)
	case []any:
		b, ok := right.([]any)
		return ok && slices.EqualFunc(a, b, same)
	case map[string]any:
		b, ok := right.(map[string]any)
		if !ok || len(a) != len(b) {
			return false
		}
		e.spend(objectBytes)
		for key, value := range a {
			if other, found := b[key]; !found || !same(value, other) {
				return false
			}
		}
		return true
	}
	if isNumber(left) {
		return isNumber(right) && e.compare(left, right) == 0
	}
	return runtime.Equal(left, right)
}

func (e *evaluation) compare(left, right any) int {
	e.spend(compareCost)
	switch a := left.(type) {
	case string:
		if b, ok := right.(string); ok {
			e.scan(a[:min(len(a), len(b))])
			return cmp.Compare(a, b)
		}
	case time.Time:
		if b, ok := right.(time.Time); ok {
			return a.Compare(b)
		}
	case time.Duration:
		if b, ok := right.(time.Duration); ok {
			return cmp.Compare(a, b)
		}
	}
	a, leftIsNumber := asNumber(left)
	b, rightIsNumber := asNumber(right)
	if !leftIsNumber || !rightIsNumber {
		panic(fmt.Errorf("cannot compare %s with %s", describe(left), describe(right)))
	}
	if a.large != nil || b.large != nil {
		e.spend(decimalCost)
	}
	e.weigh(left)
	e.weigh(right)
	return a.compare(b)
}

func (e *evaluation) contains(collection, value any) bool {
	refuseSecret(value)
	switch collection := collection.(type) {
	case nil:
		return false
	case []any:
		return e.listContains(collection, value)
	case map[string]any:
		_, found := collection[keyOf(value)]
		return found
	}
	panic(fmt.Errorf("in needs a list or an object, not %s", describe(collection)))
}

// listContains compares texts, and whole numbers, without the general comparison, which is many times slower.
func (e *evaluation) listContains(list []any, value any) bool {
	text, isText := value.(string)
	n, isWhole := asNumber(value)
	// Zero alone has two spellings in JSON.
	isWhole = isWhole && n.large == nil && n.small != 0
	digits := json.Number(strconv.Itoa(n.small))
	return slices.ContainsFunc(list, func(element any) bool {
		switch other := element.(type) {
		case string:
			if isText {
				e.spend(compareCost + min(len(text), len(other))/scannedPerUnit)
				return other == text
			}
		case int:
			if isWhole {
				e.spend(2 * compareCost)
				return other == n.small
			}
		case json.Number:
			if isWhole && spelledWhole(string(other)) {
				e.spend(2 * compareCost)
				return other == digits
			}
		}
		return e.equal(value, element, 0)
	})
}

func (e *evaluation) between(first, last int) []any {
	if last < first {
		return []any{}
	}
	// The difference of two ints always fits a uint.
	count := int(min(uint(last)-uint(first), maxHeld)) + 1
	e.reserve(count, elementBytes)
	list := make([]any, count)
	for i := range list {
		list[i] = first + i
	}
	return list
}
