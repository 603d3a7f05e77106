package expression

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"
)

// longestInteger is the most digits that are compared exactly; parsing more takes quadratic time.
const longestInteger = 400

var (
	errOverflow  = errors.New("the result does not fit a 64-bit integer")
	errByZero    = errors.New("division by zero")
	errNotFinite = errors.New("the result is not a finite number")
)

// number is a value opened for arithmetic. Data keeps its json.Number until then.
type number struct {
	whole bool
	// A whole number is in small, or in large if it does not fit. Float is set for all.
	small int
	large *big.Int
	float float64
}

func wholeNumber(n int) number { return number{whole: true, small: n, float: float64(n)} }

func asNumber(value any) (number, bool) {
	switch value := value.(type) {
	case int:
		return wholeNumber(value), true
	case int64:
		return wholeNumber(int(value)), true
	case time.Month:
		return wholeNumber(int(value)), true
	case time.Weekday:
		return wholeNumber(int(value)), true
	case float64:
		return number{float: value}, true
	case json.Number:
		return parseNumber(string(value)), true
	}
	return number{}, false
}

func parseNumber(digits string) number {
	whole := !strings.ContainsAny(digits, ".eE")
	if whole {
		if n, err := strconv.Atoi(digits); err == nil {
			return wholeNumber(n)
		}
	}
	// Out of range gives an infinity, which compares rightly and is refused as a result.
	float, _ := strconv.ParseFloat(digits, 64)
	if whole && len(digits) <= longestInteger {
		large, ok := new(big.Int).SetString(digits, 10)
		return number{whole: ok, large: large, float: float}
	}
	return number{float: float}
}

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
	if !n.whole && n.float != math.Trunc(n.float) {
		panic(fmt.Errorf("%s needs a whole number, not a fraction", user))
	}
	return n.truncated()
}

func (n number) truncated() int {
	switch {
	case n.whole && n.large == nil:
		return n.small
	case n.whole || !(n.float >= math.MinInt && n.float < math.MaxInt):
		panic(errOverflow)
	}
	return int(n.float)
}

// native gives the number as expr's own functions take it.
func (n number) native() any {
	if n.whole && n.large == nil {
		return n.small
	}
	return n.float
}

func (n number) big() *big.Int {
	if n.large != nil {
		return n.large
	}
	return big.NewInt(int64(n.small))
}

// exactInFloat reports whether nothing is lost by using n.float.
func (n number) exactInFloat() bool { return !n.whole || math.Abs(n.float) < 1<<53 }

func (n number) bigFloat() *big.Float {
	if n.whole {
		return new(big.Float).SetInt(n.big())
	}
	return big.NewFloat(n.float)
}

func (n number) compare(other number) int {
	if n.float != other.float || n.exactInFloat() && other.exactInFloat() {
		return cmp.Compare(n.float, other.float)
	}
	return n.bigFloat().Cmp(other.bigFloat())
}

func arithmetic(operator string, a, b number) any {
	if (operator == "/" || operator == "%") && b.float == 0 {
		panic(errByZero)
	}
	if a.whole && b.whole {
		if result, whole := wholeArithmetic(operator, a, b); whole {
			return result
		}
	}
	switch operator {
	case "+":
		return finite(a.float + b.float)
	case "-":
		return finite(a.float - b.float)
	case "*":
		return finite(a.float * b.float)
	case "/":
		return finite(a.float / b.float)
	case "%":
		return finite(math.Mod(a.float, b.float))
	}
	return finite(math.Pow(a.float, b.float))
}

// wholeArithmetic reports false if the result is a fraction.
func wholeArithmetic(operator string, a, b number) (result int, whole bool) {
	if math.Abs(a.float) < 1<<31 && math.Abs(b.float) < 1<<31 {
		switch operator {
		case "+":
			return a.small + b.small, true
		case "-":
			return a.small - b.small, true
		case "*":
			return a.small * b.small, true
		case "%":
			return a.small % b.small, true
		}
	}
	x, y, exact := a.big(), b.big(), new(big.Int)
	switch operator {
	case "+":
		exact.Add(x, y)
	case "-":
		exact.Sub(x, y)
	case "*":
		exact.Mul(x, y)
	case "%":
		exact.Rem(x, y)
	case "/":
		if _, rest := exact.QuoRem(x, y, new(big.Int)); rest.Sign() != 0 {
			return 0, false
		}
	default:
		if y.Sign() < 0 {
			return 0, false
		}
		if math.Pow(math.Abs(a.float), b.float) > 1<<64 {
			panic(errOverflow)
		}
		exact.Exp(x, y, nil)
	}
	if !exact.IsInt64() {
		panic(errOverflow)
	}
	return int(exact.Int64()), true
}

func finite(float float64) float64 {
	if math.IsNaN(float) || math.IsInf(float, 0) {
		panic(errNotFinite)
	}
	return float
}

// sign applies a unary + or -. It changes no digits.
func sign(operator string, value any) any {
	if duration, ok := value.(time.Duration); ok && operator == "-" {
		return -duration
	}
	n := numberOf(operator, value)
	digits, written := value.(json.Number)
	switch {
	case operator == "+" || n.float == 0:
		return value
	case written && digits[0] == '-':
		return digits[1:]
	case written:
		return "-" + digits
	}
	return arithmetic("-", wholeNumber(0), n)
}
