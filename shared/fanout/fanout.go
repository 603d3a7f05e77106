// Package fanout works through a list side by side, where each item is a round trip.
package fanout

import "golang.org/x/sync/errgroup"

// Each calls do for every item, at most atOnce at a time, and returns the first error. With 0 it
// takes them in turn on the caller's goroutine, as a virtual clock needs.
func Each[T any](atOnce int, items []T, do func(position int, item T) error) error {
	var group errgroup.Group
	group.SetLimit(atOnce)
	for position, item := range items {
		if atOnce > 0 && len(items) > 1 {
			group.Go(func() error { return do(position, item) })
		} else if err := do(position, item); err != nil {
			return err
		}
	}
	return group.Wait()
}
