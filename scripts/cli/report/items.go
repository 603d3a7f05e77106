package report

import (
	"context"
	"strconv"
	"strings"

	"github.com/reprise/reprise/scripts/internal/client"
	"github.com/reprise/reprise/shared/view"
)

// finelyCounted is the size from which a foreach's own counts, which move a batch of 500 items at
// a time, are fine enough for a bar.
const finelyCounted = 10_000

// itemsDone estimates for each running foreach how many of its items have ended. Items start in
// order, so all those before the last one in progress have, but for the others in progress.
func (r *Reporter) itemsDone(ctx context.Context, run string, steps []view.Step) (map[string]int, error) {
	done := map[string]int{}
	for _, loop := range steps {
		if loop.Counts == nil || !isOpen(loop) {
			continue
		}
		done[loop.Path] = loop.Counts.Succeeded + loop.Counts.Failed
		if loop.Counts.Total >= finelyCounted {
			continue
		}
		open, err := r.API.Steps(run, client.StepFilter{Foreach: loop.Path, Status: view.Running + "," + view.Waiting}).All(ctx)
		if err != nil {
			return nil, err
		}
		busy, begun := map[int]bool{}, 0
		for _, step := range open {
			digits, _, _ := strings.Cut(strings.TrimPrefix(step.Path, loop.Path+"["), "]")
			if index, err := strconv.Atoi(digits); err == nil {
				busy[index], begun = true, max(begun, index+1)
			}
		}
		done[loop.Path] = max(done[loop.Path], begun-len(busy))
	}
	return done, nil
}
