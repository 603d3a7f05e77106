package expression

import (
	"errors"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"
)

func get(e *evaluation, _ string, args []any) any { return present(e.member(args[0], true, args[1])) }

// end is first or last.
func end(e *evaluation, name string, args []any) any {
	if name == "first" {
		return get(e, name, []any{args[0], 0})
	}
	return get(e, name, []any{args[0], -1})
}

func concat(e *evaluation, name string, args []any) any {
	lists := make([][]any, len(args))
	for i, arg := range args {
		lists[i] = listOf(name, e.built(arg))
	}
	if joined := slices.Concat(lists...); joined != nil {
		return joined
	}
	return []any{}
}

func flatten(e *evaluation, name string, args []any) any {
	return e.flatten([]any{}, listOf(name, args[0]), 0)
}

func (e *evaluation) flatten(flat, list []any, depth int) []any {
	if depth > maxDepth {
		panic(errDeep)
	}
	// Twice, for the room that append leaves.
	e.reserve(len(list), 2*elementBytes)
	for _, element := range list {
		if inner, ok := element.([]any); ok {
			flat = e.flatten(flat, inner, depth+1)
		} else {
			flat = append(flat, element)
		}
	}
	return flat
}

// extreme is max or min. It gives the element itself, so its digits are kept.
func extreme(e *evaluation, name string, args []any) any {
	all := e.flatten(nil, args, 0)
	switch {
	case len(all) == 0:
		return nil
	case len(all) == 1:
		refuseSecret(all[0])
		return all[0]
	case name == "max":
		return slices.MaxFunc(all, e.compare)
	}
	return slices.MinFunc(all, e.compare)
}

func sort(e *evaluation, name string, args []any) any {
	list := listOf(name, args[0])
	return e.sortBy(list, list, args[1:])
}

// sortBy is stable. Its options are empty, or hold the order.
func (e *evaluation) sortBy(list, keys, options []any) any {
	direction := 1
	if len(options) > 0 && options[0] != "asc" {
		if options[0] != "desc" {
			panic(errors.New(`the order must be "asc" or "desc"`))
		}
		direction = -1
	}
	e.built(list)
	keys = e.opened(keys)
	order := make([]int, len(list))
	for i := range order {
		refuseSecret(keys[i])
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int {
		if difference := e.compare(keys[a], keys[b]); difference != 0 {
			return direction * difference
		}
		return a - b
	})
	sorted := make([]any, len(list))
	for i, from := range order {
		sorted[i] = list[from]
	}
	return sorted
}

func (e *evaluation) groupBy(list, keys []any) any {
	e.reserve(len(list), indexBytes)
	groups := map[string]any{}
	for i, element := range list {
		key := keyOf(keys[i])
		e.scan(key)
		group, _ := groups[key].([]any)
		groups[key] = append(group, element)
	}
	return e.built(groups)
}

func uniq(e *evaluation, name string, args []any) any {
	list := listOf(name, args[0])
	e.reserve(len(list), indexBytes)
	kept, seen := []any{}, map[uint64][]any{}
	for _, element := range list {
		hash := e.hash(element, 0)
		if !e.contains(seen[hash], element) {
			seen[hash], kept = append(seen[hash], element), append(kept, element)
		}
	}
	return kept
}

// hash is the same for values that are equal.
func (e *evaluation) hash(value any, depth int) (sum uint64) {
	e.spend(compareCost)
	if depth > maxDepth {
		panic(errDeep)
	}
	refuseSecret(value)
	switch value := value.(type) {
	case string:
		e.scan(value)
		return maphash.String(seed, value)
	case []any:
		for _, element := range value {
			sum = maphash.Comparable(seed, [2]uint64{sum, e.hash(element, depth+1)})
		}
	case map[string]any:
		for key, field := range value {
			sum += maphash.Comparable(seed, [2]uint64{e.hash(key, depth), e.hash(field, depth+1)})
		}
	}
	if n, ok := asNumber(value); ok {
		if small, fits := n.value().(int); fits {
			return maphash.Comparable(seed, small)
		}
		e.spendOn(n.large)
		return maphash.String(seed, n.String())
	}
	return sum
}

var seed = maphash.MakeSeed()

// fields is keys, values or toPairs. They go in key order, so that a replay sees the same list.
func fields(e *evaluation, name string, args []any) any {
	object := objectOf(name, args[0])
	e.reserve(len(object), 4*elementBytes)
	list := make([]any, 0, len(object))
	for _, key := range slices.Sorted(maps.Keys(object)) {
		switch name {
		case "keys":
			list = append(list, key)
		case "values":
			list = append(list, object[key])
		default:
			list = append(list, []any{key, object[key]})
		}
	}
	return list
}

func fromPairs(e *evaluation, name string, args []any) any {
	pairs := listOf(name, args[0])
	e.reserve(1, objectBytes+len(pairs)*fieldBytes)
	object := make(map[string]any, len(pairs))
	for i, element := range pairs {
		pair, _ := element.([]any)
		if len(pair) != 2 {
			panic(fmt.Errorf("fromPairs needs a list of a key and a value at position %d", i))
		}
		object[keyOf(pair[0])] = pair[1]
	}
	return object
}

func merge(e *evaluation, name string, args []any) any {
	merged := map[string]any{}
	for _, arg := range args {
		maps.Copy(merged, objectOf(name, e.built(arg)))
	}
	return merged
}
