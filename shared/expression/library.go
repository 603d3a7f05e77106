package expression

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/expr-lang/expr/builtin"
)

// library calls expr's own function, whose result is at most a few times its arguments in size.
func library(e *evaluation, name string, args []any) any {
	return e.built(callLibrary(name, args))
}

func callLibrary(name string, args []any) any {
	f := builtin.Builtins[builtin.Index[name]]
	return retold(name, args, func(opened []any) (result any) {
		var err error
		switch {
		case f.Fast != nil:
			result = f.Fast(opened[0])
		case f.Safe != nil:
			result, _, err = f.Safe(math.MaxInt, opened...)
		default:
			result, err = f.Func(opened...)
		}
		if err != nil {
			panic(err)
		}
		return result
	})
}

// retold runs expr's code on opened numbers. Its complaints about text, such as an invalid date,
// are clear. The others name Go's types, and are replaced.
func retold(user string, args []any, run func(opened []any) any) any {
	defer func() {
		cause := recover()
		if cause == nil {
			return
		}
		kinds := make([]string, len(args))
		for i, arg := range args {
			kinds[i] = describe(arg)
		}
		if slices.ContainsFunc(kinds, func(kind string) bool { return kind != describe("") }) {
			cause = fmt.Errorf("%s does not work on %s", user, strings.Join(kinds, " and "))
		}
		panic(cause)
	}()
	opened := make([]any, len(args))
	for i, arg := range args {
		refuseSecret(arg)
		opened[i] = native(arg)
	}
	return run(opened)
}
