package expression

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"github.com/reprise/reprise/shared/limits"
)

// readNumber takes a number, or text that spells one.
func (e *evaluation) readNumber(user string, value any) number {
	text, isText := value.(string)
	if !isText {
		return numberOf(user, value)
	}
	e.spend(len(text) * compareCost)
	if text = strings.TrimSpace(text); !numberSyntax.MatchString(text) {
		panic(fmt.Errorf("%s was given text that is not a number such as -1234.5, with a point for decimals and no other marks", user))
	}
	return parseNumber(text)
}

// toDecimal is decimal or float.
func toDecimal(e *evaluation, name string, args []any) any {
	return e.result(e.readNumber(name, args[0]))
}

func toInt(e *evaluation, name string, args []any) any {
	if isTemporal(args[0]) {
		return library(e, name, args)
	}
	n := e.readNumber(name, args[0])
	if !isNumber(args[0]) && !n.isWhole() {
		panic(errors.New("int was given text that is not a whole number; read it with decimal first"))
	}
	return e.result(e.truncate(n))
}

func (e *evaluation) truncate(n number) number {
	if n.large == nil {
		return n
	}
	e.spendOn(n.large)
	whole := new(apd.Decimal)
	n.large.Modf(whole, nil)
	return number{large: whole}
}

// toward is floor or ceil.
func toward(e *evaluation, name string, args []any) any {
	n, direction := numberOf(name, args[0]), 1
	if name == "floor" {
		direction = -1
	}
	whole := e.truncate(n)
	if n.compare(whole) == direction {
		whole = e.arithmetic("+", whole, number{small: direction})
	}
	return e.result(whole)
}

func abs(e *evaluation, name string, args []any) any {
	n := numberOf(name, args[0])
	if n.sign() < 0 {
		n = e.arithmetic("-", number{}, n)
	}
	return e.result(n)
}

// round takes halves away from zero.
func (e *evaluation) round(n number, places int) number {
	if n.large == nil && places == 0 {
		return n
	}
	rounded := new(apd.Decimal)
	e.spendOn(n.decimal())
	within(exact.Quantize(rounded, n.decimal(), int32(-places)))
	e.spendOn(rounded)
	rounded.Negative = rounded.Sign() < 0 // Zero has no sign.
	return number{large: rounded}
}

// placesOf reads the optional second argument of round and fixed.
func placesOf(user string, args []any, least int) int {
	if len(args) < 2 {
		return 0
	}
	places := intOf(user, args[1])
	if places < least || places > limits.NumberDigits {
		panic(fmt.Errorf("%s needs a count of places from %d to %d", user, least, limits.NumberDigits))
	}
	return places
}

func round(e *evaluation, name string, args []any) any {
	return e.result(e.round(numberOf(name, args[0]), placesOf(name, args, -limits.NumberDigits)))
}

func fixed(e *evaluation, name string, args []any) any {
	return e.built(e.round(numberOf(name, args[0]), placesOf(name, args, 0)).decimal().Text('f'))
}

func log2(e *evaluation, name string, args []any) any {
	n := numberOf(name, args[0])
	if n.sign() <= 0 {
		panic(errors.New("log2 needs a number above 0"))
	}
	e.spend(2 * seriesCost)
	var x, two apd.Decimal
	within(guarded.Round(&x, n.decimal()))
	within(guarded.Ln(&x, &x))
	within(guarded.Ln(&two, apd.New(2, 0)))
	return e.result(e.arithmetic("/", number{large: &x}, number{large: &two}))
}

func (e *evaluation) sum(user string, list []any) (total number) {
	for _, element := range list {
		total = e.arithmetic("+", total, numberOf(user, element))
	}
	return total
}

func mean(e *evaluation, name string, args []any) any {
	all := e.flatten(nil, args, 0)
	return e.result(e.arithmetic("/", e.sum(name, all), number{small: max(len(all), 1)}))
}

func median(e *evaluation, name string, args []any) any {
	all := e.flatten(nil, args, 0)
	if len(all) == 0 {
		return 0
	}
	for _, element := range all {
		if !isNumber(element) {
			numberOf(name, element)
		}
	}
	all = e.opened(all)
	slices.SortFunc(all, e.compare)
	middle := e.sum(name, []any{all[(len(all)-1)/2], all[len(all)/2]})
	return e.result(e.arithmetic("*", middle, number{large: apd.New(5, -1)}))
}

// opened reads each number of a list once, for a sort that compares it many times.
func (e *evaluation) opened(list []any) []any {
	opened := slices.Clone(list)
	for i, element := range list {
		if n, ok := asNumber(element); ok && n.large == nil {
			opened[i] = n.small
		} else if ok {
			e.spendOn(n.large)
			opened[i] = n
		}
	}
	return opened
}

// onBits works on 64-bit integers.
func onBits(_ *evaluation, name string, args []any) any {
	whole := make([]any, len(args))
	for i, arg := range args {
		whole[i] = intOf(name, arg)
	}
	result := callLibrary(name, whole).(int)
	if name == "bitshl" && result>>whole[1].(int) != whole[0] {
		panic(errOverflow)
	}
	return result
}
