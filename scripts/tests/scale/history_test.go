package scale

import (
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/oklog/ulid/v2"

	"github.com/reprise/reprise/scripts/internal/sandbox"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/ledger/table"
)

// historyOf fills SQLite with copies of a real run's record, one a second; one in fifty has failed.
func historyOf(b *testing.B, runs int) *rig {
	r := newRig(b, sandbox.Config{Store: openSQLite(b)}, agree, map[string]string{"main": "steps: [{id: a, http: {url: https://shop.example}}]"})
	model := r.run(`{"order": "A-1"}`, ledger.Succeeded)
	const writers = 40
	var writing sync.WaitGroup
	for writer := range writers {
		writing.Go(func() {
			for first := writer * table.MaxWrites; first < runs && !b.Failed(); first += writers * table.MaxWrites {
				var batch []ledger.Record
				for number := first; number < first+table.MaxWrites; number++ {
					run, at := *model, sandbox.Dawn.Add(time.Duration(number)*time.Second)
					run.Stored, run.Executions, run.Due = ledger.Stored{}, slices.Clone(model.Executions), at
					run.ID, run.Last().StartedAt = ulid.MustNew(ulid.Timestamp(at), nil).String(), at
					if number%50 == 0 {
						run.Last().Status = ledger.Failed
					}
					batch = append(batch, &run)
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

// BenchmarkHistoryPage asks the API for pages of 100 runs, from 10,000 and from 1,000,000 in turn.
func BenchmarkHistoryPage(b *testing.B) {
	sizes := []int{10_000, 1_000_000}
	rigs := []*rig{historyOf(b, sizes[0]), historyOf(b, sizes[1])}
	for _, query := range []string{"limit=100", "workflow=main&status=failed", "until=ANY"} {
		b.Run(query, func(b *testing.B) {
			var took [2]time.Duration
			for b.Loop() {
				for i, r := range rigs {
					anyTime := sandbox.Dawn.Add(time.Duration(100+rand.IntN(sizes[i]-100)) * time.Second)
					began := time.Now()
					answer := r.request(http.MethodGet, "/v1/runs?"+strings.Replace(query, "ANY", anyTime.Format(time.RFC3339), 1), "")
					took[i] += time.Since(began)
					var page struct{ Items []struct{} }
					if err := json.Unmarshal(answer.Body.Bytes(), &page); err != nil || len(page.Items) != 100 {
						b.Fatalf("got %.300s", answer.Body)
					}
				}
			}
			b.ReportMetric(took[0].Seconds()*1000/float64(b.N), "ms-at-10k")
			b.ReportMetric(took[1].Seconds()*1000/float64(b.N), "ms-at-1M")
			b.ReportMetric(float64(took[1])/float64(took[0]), "1M/10k")
		})
	}
}
