package scale

import (
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/oklog/ulid/v2"
	"github.com/tidwall/gjson"

	"github.com/reprise/reprise/scripts/internal/sandbox"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
)

// historyOf fills SQLite with copies of a real run's record, one a second. 200 have failed, and as many have a label.
func historyOf(b *testing.B, runs int) *rig {
	r := newRig(b, sandbox.Config{Store: openSQLite(b)}, agree, map[string]string{"main": "steps: [{id: a, http: {url: https://shop.example}}]"})
	model := r.run(`{"order": "A-1"}`, ledger.Succeeded)
	const writers, together = 40, 25
	var writing sync.WaitGroup
	for writer := range writers {
		writing.Go(func() {
			for first := writer * together; first < runs && !b.Failed(); first += writers * together {
				var batch []ledger.Record
				for number := first; number < first+together; number++ {
					run, at := *model, sandbox.Dawn.Add(time.Duration(number)*time.Second)
					run.Stored, run.Executions, run.Due = ledger.Stored{}, slices.Clone(model.Executions), at
					run.ID, run.Last().StartedAt = ulid.MustNew(ulid.Timestamp(at), nil).String(), at
					if number%(runs/200) == 0 {
						run.Last().Status, run.Last().Error = ledger.Failed, &failure.Error{Step: "a", Category: failure.Timeout}
						run.Labels = map[string]string{"order": strconv.Itoa(number / (runs / 200))}
					}
					batch = append(append(batch, &run), run.LabelRecords()...)
				}
				if err := r.Ledger.Save(b.Context(), batch...); err != nil {
					b.Error(err)
				}
			}
		})
	}
	writing.Wait()
	return r
}

// BenchmarkHistoryPage asks the API for pages, from 10,000 runs and from 1,000,000 in turn.
func BenchmarkHistoryPage(b *testing.B) {
	sizes := []int{10_000, 1_000_000}
	rigs := []*rig{historyOf(b, sizes[0]), historyOf(b, sizes[1])}
	for route, items := range map[string]int{
		"runs?limit=100": 100, "runs?workflow=main&status=failed": 100, "runs?until=ANY": 100, "runs?label=order:7": 1, "incidents": 1,
	} {
		b.Run(route, func(b *testing.B) {
			var took [2]time.Duration
			for b.Loop() {
				for i, r := range rigs {
					anyTime := sandbox.Dawn.Add(time.Duration(100+rand.IntN(sizes[i]-100)) * time.Second)
					if got, _ := r.timedPage(strings.Replace(route, "ANY", anyTime.Format(time.RFC3339), 1), &took[i]); got != items {
						b.Fatalf("got %d items", got)
					}
				}
			}
			b.ReportMetric(took[0].Seconds()*1000/float64(b.N), "ms-at-10k")
			b.ReportMetric(took[1].Seconds()*1000/float64(b.N), "ms-at-1M")
			b.ReportMetric(float64(took[1])/float64(took[0]), "1M/10k")
		})
	}
}

// BenchmarkSearch looks through 10,000 runs for a text that none has, and reads a page of 100, in turn.
func BenchmarkSearch(b *testing.B) {
	r := historyOf(b, 10_000)
	var page, search time.Duration
	for b.Loop() {
		r.timedPage("runs", &page)
		for cursor, first := "", true; first || cursor != ""; first = false {
			_, cursor = r.timedPage("runs?q=needle&cursor="+cursor, &search)
		}
	}
	b.ReportMetric(float64(search)/float64(page), "search/page")
}

// timedPage adds the time that the API takes for a page.
func (r *rig) timedPage(route string, took *time.Duration) (items int, next string) {
	began := time.Now()
	answer := r.request(http.MethodGet, "/v1/"+route, "")
	*took += time.Since(began)
	page := gjson.ParseBytes(answer.Body.Bytes())
	return len(page.Get("items").Array()), page.Get("next").Str
}
