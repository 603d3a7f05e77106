package expression

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"github.com/reprise/reprise/shared/limits"
)

// What one evaluation may use. Work is counted rather than timed, so that an expression has the
// same outcome on every machine; its unit is about the cost of building one byte.
const (
	maxHeld = 3 * limits.OutputBytes
	maxWork = 1 << 30
)

// Estimates of what Go allocates, in bytes, and of work.
const (
	elementBytes = 24
	objectBytes  = 320
	fieldBytes   = 64
	// indexBytes is for an element that is filed in a map under a key of its own.
	indexBytes = 160

	callCost    = 16
	compareCost = 8
	hashCost    = 256
	// A decimal costs decimalCost, and digitCost for each of its digits. A root or a logarithm costs seriesCost.
	decimalCost = 32
	digitCost   = 4
	seriesCost  = 1 << 16
	// scannedPerUnit is how many bytes of text can be read for one unit of work.
	scannedPerUnit = 8
)

// tooLarge is the cause of a failure in the category too_large.
type tooLarge string

func (t tooLarge) Error() string { return string(t) }

var (
	errHeld = tooLarge(fmt.Sprintf("it builds a value past the limit of %d MiB, or needs over %d MiB to do so", limits.OutputBytes>>20, maxHeld>>20))
	errWork = tooLarge("it passes the limit on the work that one expression may do")
	errDeep = tooLarge(fmt.Sprintf("its value is nested deeper than the limit of %d levels", limits.JSONDepth))
)

// maxDepth leaves room for what Reprise wraps around a value that is itself at the limit.
const maxDepth = limits.JSONDepth + 4*limits.Nesting

func errSize(limit int) error {
	return tooLarge(fmt.Sprintf("its value is larger than the limit of %d MiB", limit>>20))
}

// evaluation is the state of one run of one expression.
type evaluation struct {
	env Env
	// canReveal is set if failing with ErrSecret leads to a second run, on revealed secrets.
	canReveal bool
	// held is the bytes built that may still be in use, and work all that has been done.
	held, work int
	// seed, if not empty, decides what uuid() gives; uuids counts its calls.
	seed  string
	uuids int
}

func (e *evaluation) spend(work int) {
	if e.work += work; e.work > maxWork {
		panic(errWork)
	}
}

func (e *evaluation) scan(text string) { e.spend(len(text) / scannedPerUnit) }

// spendOn goes before computing with a decimal.
func (e *evaluation) spendOn(d *apd.Decimal) {
	e.spend(decimalCost + digitCost*(int(d.NumDigits())+int(max(d.Exponent, -d.Exponent))))
}

// weigh goes before a value may be opened as a number. A short one is covered by the cost of the call.
func (e *evaluation) weigh(value any) {
	if digits, ok := value.(json.Number); ok && len(digits) > numberBytes {
		e.spend(digitCost * len(digits))
	}
}

// result gives a computed number as a value.
func (e *evaluation) result(n number) any {
	if n.large == nil {
		return n.small
	}
	e.spendOn(n.large)
	return e.built(n.value())
}

// reserve accounts for count things of a size. It goes before a large allocation.
func (e *evaluation) reserve(count, size int) {
	if size > 0 && count > (maxHeld-e.held)/size {
		panic(errHeld)
	}
	e.held += count * size
	e.spend(count * size)
}

// built accounts for a new value, but not for its members, which were counted when they were made.
func (e *evaluation) built(value any) any {
	switch value := value.(type) {
	case string:
		e.reserve(len(value), 1)
	case json.Number:
		e.reserve(len(value), 1)
	case []any:
		e.reserve(len(value)+1, elementBytes)
	case map[string]any:
		e.reserve(1, max(objectBytes, len(value)*fieldBytes))
	}
	return value
}

// turn ends one turn of a loop. What was built since the mark is free again, unless the turn's
// result can still refer to it.
func (e *evaluation) turn(mark int, result any) any {
	switch text := result.(type) {
	case nil, bool, int, float64:
		e.held = mark
	case json.Number:
		return json.Number(e.keepOnly(mark, string(text)))
	case string:
		return e.keepOnly(mark, text)
	}
	return result
}

func (e *evaluation) keepOnly(mark int, text string) string {
	if e.held-mark <= 2*len(text) {
		return text
	}
	e.held = mark + len(text)
	// It may be a small part of a large text, which it would keep in memory.
	return strings.Clone(text)
}
