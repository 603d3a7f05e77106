package expression

import (
	"errors"
	"math"
	"math/bits"
	"time"

	"github.com/cockroachdb/apd/v3"

	"github.com/reprise/reprise/shared/limits"
)

// quotientDigits is what is kept of a result that may never end.
const quotientDigits = 34

var (
	// exact has room for any sum, product or remainder of numbers that are within the limit.
	exact   = apd.BaseContext.WithPrecision(4*limits.NumberDigits + 1)
	inexact = apd.BaseContext.WithPrecision(quotientDigits)
	// guarded is for the steps on the way to an inexact result.
	guarded = apd.BaseContext.WithPrecision(2 * quotientDigits)
)

var (
	errByZero   = errors.New("division by zero")
	errRoot     = errors.New("a negative number cannot be raised to a fraction")
	errDuration = errors.New("the duration is too long")
)

var decimalOperators = map[string]func(result, x, y *apd.Decimal) (apd.Condition, error){
	"+": exact.Add, "-": exact.Sub, "*": exact.Mul, "%": exact.Rem, "/": inexact.Quo,
}

// within takes what an operation of apd's returns. Given valid operands, those fail only past their range.
func within(_ apd.Condition, err error) {
	if err != nil {
		panic(errDigits)
	}
}

func (e *evaluation) arithmetic(operator string, a, b number) number {
	if (operator == "/" || operator == "%") && b.sign() == 0 {
		panic(errByZero)
	}
	if a.large == nil && b.large == nil {
		if result, fits := smallArithmetic(operator, a.small, b.small); fits {
			return number{small: result}
		}
	}
	x, y := a.decimal(), b.decimal()
	e.spendOn(x)
	e.spendOn(y)
	apply, found := decimalOperators[operator]
	if !found {
		return e.power(a, b)
	}
	result := new(apd.Decimal)
	within(apply(result, x, y))
	return number{large: result}
}

// smallArithmetic reports false if the result may not be an int.
func smallArithmetic(operator string, a, b int) (result int, fits bool) {
	switch operator {
	case "+":
		return a + b, (a+b > a) == (b > 0)
	case "-":
		return a - b, (a-b < a) == (b > 0)
	case "*":
		return a * b, bitLength(a)+bitLength(b) < bits.UintSize
	case "%":
		return a % b, true
	case "/":
		return a / b, a%b == 0 && a != math.MinInt
	}
	if b < 0 || b >= bits.UintSize || bitLength(a)*b >= bits.UintSize {
		return 0, false
	}
	result = 1
	for range b {
		result *= a
	}
	return result, true
}

func bitLength(n int) int { return bits.Len(uint(max(n, -n))) }

// power is exact if the exponent is a whole number from 0 up and the result is within the limit.
// Otherwise it keeps the digits of a quotient, so that interest can be compounded over many periods.
func (e *evaluation) power(base, exponent number) number {
	switch {
	case exponent.sign() == 0:
		return number{small: 1}
	case base.sign() == 0 && exponent.sign() < 0:
		panic(errByZero)
	case base.sign() == 0:
		return base
	case base.sign() < 0 && !exponent.isWhole():
		panic(errRoot)
	}
	x, _ := new(apd.Decimal).Reduce(base.decimal())
	y, result := exponent.decimal(), new(apd.Decimal)
	times, err := y.Int64()
	if isCount := err == nil && times > 0 && times <= int64(exact.Precision); isCount &&
		times*int64(-x.Exponent) <= limits.NumberDigits && times*(x.NumDigits()-1) <= 2*limits.NumberDigits {
		within(exact.Pow(result, x, apd.New(times, 0)))
		e.spendOn(result)
		return number{large: result}
	}
	if wholeDigits(y) > quotientDigits/2 {
		panic(errDigits)
	}
	e.spend(seriesCost)
	within(guarded.Round(x, x))
	within(guarded.Pow(result, x, y))
	within(inexact.Round(result, result))
	if magnitude := wholeDigits(result); max(magnitude, -magnitude) > limits.NumberDigits {
		panic(errDigits)
	}
	return number{large: result}
}

// sign applies a unary + or -.
func (e *evaluation) sign(operator string, value any) any {
	if duration, ok := value.(time.Duration); ok && operator == "-" {
		return -duration
	}
	return e.result(e.arithmetic(operator, number{}, numberOf(operator, value)))
}

// scale multiplies or divides a duration, to the nearest nanosecond.
func (e *evaluation) scale(operator string, duration time.Duration, by number) time.Duration {
	nanoseconds, fits := e.round(e.arithmetic(operator, number{small: int(duration)}, by), 0).value().(int)
	if !fits {
		panic(errDuration)
	}
	return time.Duration(nanoseconds)
}
