package fanout

import (
	"errors"
	"slices"
	"testing"
)

func TestEveryItemIsDoneAndAnErrorComesBack(t *testing.T) {
	last := errors.New("the last item")
	for _, atOnce := range []int{0, 2} {
		doubled := make([]int, 3)
		err := Each(atOnce, []int{1, 2, 3}, func(position, item int) error {
			if doubled[position] = 2 * item; item == 3 {
				return last
			}
			return nil
		})
		if !errors.Is(err, last) || !slices.Equal(doubled, []int{2, 4, 6}) {
			t.Errorf("%d at once gave %v and %v", atOnce, doubled, err)
		}
	}
}
