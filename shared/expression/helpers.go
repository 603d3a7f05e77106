package expression

import (
	"errors"
	"fmt"

	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/conf"
)

// operation is a helper or a function. Like expr's own, it fails by panicking with an error,
// which the virtual machine recovers and returns.
type operation func(e *evaluation, args []any) any

// helpers are what a rewritten expression calls.
var helpers = functionTable(map[string]operation{
	"variable": func(e *evaluation, args []any) any { return e.env[args[0].(string)] },
	"var":      func(_ *evaluation, args []any) any { return readVar(args[0], args[1], args[2].(bool)) },
	"function": func(e *evaluation, args []any) any { return e.call(args[0].(string), args[1:]) },
	"operate":  func(e *evaluation, args []any) any { return e.operate(args[0].(string), args[1], args[2]) },
	"sign":     func(e *evaluation, args []any) any { return e.sign(args[0].(string), args[1]) },
	"member":   func(e *evaluation, args []any) any { return e.member(args[0], args[1].(bool), args[2]) },
	"slice":    func(e *evaluation, args []any) any { return e.slice(args[0], args[1].(bool), args[2], args[3]) },
	"method": func(e *evaluation, args []any) any {
		return e.method(args[0], args[1].(bool), args[2].(string), args[3:])
	},
	"present":   func(_ *evaluation, args []any) any { return present(args[0]) },
	"isNull":    func(_ *evaluation, args []any) any { return args[0] == nil },
	"list":      func(_ *evaluation, args []any) any { return listOf(args[0].(string), args[1]) },
	"key":       func(_ *evaluation, args []any) any { return keyOf(args[0]) },
	"built":     func(e *evaluation, args []any) any { return e.built(args[0]) },
	"mark":      func(e *evaluation, _ []any) any { return e.held },
	"turn":      func(e *evaluation, args []any) any { return e.turn(args[0].(int), args[1]) },
	"sum":       func(e *evaluation, args []any) any { return e.result(e.sum("sum", args[1].([]any))) },
	"groupBy":   func(e *evaluation, args []any) any { return e.groupBy(args[0].([]any), args[1].([]any)) },
	"sortBy":    func(e *evaluation, args []any) any { return e.sortBy(args[0].([]any), args[1].([]any), args[2:]) },
	"box":       func(_ *evaluation, args []any) any { return boxed{args[0]} },
	"boxFirst":  boxFirst,
	"unbox":     unbox,
	"condition": condition,
	"searched":  searched,
})

func functionTable(operations map[string]operation) conf.FunctionsTable {
	table := conf.FunctionsTable{}
	for name, run := range operations {
		table[name] = &builtin.Function{Name: name, Func: func(args ...any) (any, error) {
			e := args[0].(*evaluation)
			e.spend(callCost)
			e.weigh(args[len(args)-1])
			return run(e, args[1:]), nil
		}}
	}
	return table
}

// boxed hides the value that a reduce starts from. expr follows it if it is a pointer, which would
// take a file or a secret apart.
type boxed struct{ value any }

func boxFirst(e *evaluation, args []any) any {
	list := args[0].([]any)
	if len(list) == 0 {
		panic(errors.New("reduce needs a value to start from when the list is empty"))
	}
	e.built(list)
	return append([]any{boxed{list[0]}}, list[1:]...)
}

func unbox(_ *evaluation, args []any) any {
	if box, isBoxed := args[0].(boxed); isBoxed {
		return box.value
	}
	return args[0]
}

func condition(_ *evaluation, args []any) any {
	if _, isBool := args[0].(bool); !isBool {
		panic(fmt.Errorf("a condition must be true or false, not %s", describe(args[0])))
	}
	return args[0]
}

// searched checks an operand of contains, startsWith, endsWith or matches. Null matches nothing.
func searched(e *evaluation, args []any) any {
	if args[1] == nil {
		return nil
	}
	operator := args[0].(string)
	if text := textOf(operator, args[1]); operator == "matches" {
		e.spend(len(text) * compareCost)
	} else {
		e.scan(text)
	}
	return args[1]
}
