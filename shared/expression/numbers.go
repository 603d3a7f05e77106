package expression

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/cockroachdb/apd/v3"

	"github.com/reprise/reprise/shared/limits"
)

var (
	errOverflow = errors.New("the number does not fit a 64-bit integer")
	errDigits   = fmt.Errorf("a number passes the limit of %d digits on either side of the point", limits.NumberDigits)
)

// longestNumber is the longest spelling of a number within the limit. Reading digits takes
// quadratic time, so a longer one is refused unread.
const longestNumber = 2*limits.NumberDigits + len("-.e+0000")

// number is a value opened for arithmetic. Data keeps its json.Number until then, and a result is
// an int or a json.Number again.
type number struct {
	// small holds the number if large is nil, which keeps ordinary integer work cheap.
	small int
	large *apd.Decimal
}

func isNumber(value any) bool {
	switch value.(type) {
	case int, json.Number, number, int64, float64, time.Month, time.Weekday:
		return true
	}
	return false
}

func asNumber(value any) (number, bool) {
	switch value := value.(type) {
	case int:
		return number{small: value}, true
	case json.Number:
		return parseNumber(string(value)), true
	case number:
		return value, true
	// The rest come from the methods of times and durations.
	case int64:
		return number{small: int(value)}, true
	case float64:
		return parseNumber(strconv.FormatFloat(value, 'f', -1, 64)), true
	case time.Month:
		return number{small: int(value)}, true
	case time.Weekday:
		return number{small: int(value)}, true
	}
	return number{}, false
}

// numberSyntax is JSON's, and what else people type: +1, 007, .5 and 5.
var numberSyntax = regexp.MustCompile(`^[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?$`)

// parseNumber takes text that matches numberSyntax.
func parseNumber(digits string) number {
	if len(digits) > longestNumber {
		panic(errDigits)
	}
	if spelledWhole(digits) {
		if n, err := strconv.Atoi(digits); err == nil {
			return number{small: n}
		}
	}
	large, _, err := apd.NewFromString(digits)
	if err != nil || wholeDigits(large) > limits.NumberDigits || -large.Exponent > limits.NumberDigits {
		panic(errDigits)
	}
	return number{large: large}
}

func spelledWhole(digits string) bool {
	for i := range len(digits) {
		if c := digits[i]; c == '.' || c == 'e' || c == 'E' {
			return false
		}
	}
	return true
}

// wholeDigits counts the digits before the point. It is negative for the zeros that follow the point.
func wholeDigits(d *apd.Decimal) int { return int(d.NumDigits()) + int(d.Exponent) }

func numberOf(user string, value any) number {
	n, ok := asNumber(value)
	if !ok {
		panic(fmt.Errorf("%s needs a number, not %s", user, describe(value)))
	}
	return n
}

// intOf takes 2.0 as well as 2.
func intOf(user string, value any) int {
	n := numberOf(user, value)
	if n.large == nil {
		return n.small
	}
	if !n.isWhole() {
		panic(fmt.Errorf("%s needs a whole number, not a fraction", user))
	}
	small, err := n.large.Int64()
	if err != nil {
		panic(errOverflow)
	}
	return int(small)
}

func (n number) decimal() *apd.Decimal {
	if n.large != nil {
		return n.large
	}
	return apd.New(int64(n.small), 0)
}

func (n number) isWhole() bool {
	if n.large == nil {
		return true
	}
	var fraction apd.Decimal
	n.large.Modf(nil, &fraction)
	return fraction.IsZero()
}

func (n number) sign() int {
	if n.large == nil {
		return cmp.Compare(n.small, 0)
	}
	return n.large.Sign()
}

func (n number) compare(other number) int {
	if n.large == nil && other.large == nil {
		return cmp.Compare(n.small, other.small)
	}
	return n.decimal().Cmp(other.decimal())
}

// String is the same for numbers that are equal: it has no exponent and no trailing zeros.
func (n number) String() string {
	switch {
	case n.large == nil:
		return strconv.Itoa(n.small)
	case n.large.IsZero():
		return "0"
	case n.large.Exponent >= 0:
		return n.large.Text('f')
	}
	return strings.TrimSuffix(strings.TrimRight(n.large.Text('f'), "0"), ".")
}

// value closes the number again, as the result of a computation.
func (n number) value() any {
	if n.large == nil {
		return n.small
	}
	digits := n.String()
	whole, fraction, isFraction := strings.Cut(strings.TrimPrefix(digits, "-"), ".")
	if max(len(whole), len(fraction)) > limits.NumberDigits {
		panic(errDigits)
	}
	if !isFraction {
		if small, err := strconv.Atoi(digits); err == nil {
			return small
		}
	}
	return json.Number(digits)
}
