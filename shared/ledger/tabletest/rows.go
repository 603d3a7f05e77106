package tabletest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/reprise/reprise/shared/ledger/table"
)

func rowsComeBackAsStored(s subject) {
	full := table.Row{
		Key: key(`run#'1"; --`, "a/b[0] %_"), Version: "007", Data: []byte{0, 0xff, '\n', 0xc3},
		Entries: [table.Indexes]table.Key{key("x#1", "1e3"), {}, key("#", "#")},
		Expires: time.Date(2001, 2, 3, 4, 5, 6, 0, time.UTC), // Long past, and not yet deleted.
	}
	bare := table.Row{Key: key("1", "01"), Version: "v"}
	largest := table.Row{Key: key("run", strings.Repeat("k", 1024)), Version: "v", Data: bytes.Repeat([]byte{'x'}, table.MaxData)}
	s.holds(table.Row{Key: full.Key})
	text := table.Row{Key: key("1", "text"), Version: "v", Data: []byte("\x00\r\n\"\\u0041<é\u2028\ufffd😀")}
	s.create(full, bare, largest, text)
	s.holds(full, bare, largest, text, table.Row{Key: key("1", "1")})
	s.same(s.query(table.Range{Partition: full.Key.Partition, Limit: 5}), full)
	s.same(s.queryIndex(0, table.Range{Partition: "x#1", Limit: 5}), full)

	full.Version, full.Expires = "008", full.Expires.Add(time.Millisecond)
	s.write(put(full, "007"))
	full.Expires = time.Date(2001, 2, 3, 4, 5, 7, 0, time.UTC)
	s.same(s.queryIndex(2, table.Range{Partition: "#", Limit: 5}), full)
}

func manyKeysInOrder(s subject) {
	var want []table.Row
	for i := 230; i > 0; i-- {
		next := table.Row{Key: key(fmt.Sprint("p", i%3), fmt.Sprint(i))}
		if i%20 == 0 {
			next.Version = "v"
			s.create(next)
		}
		want = append(want, next)
	}
	impossible := []table.Row{{}, {Key: key("p0", "")}, {Key: key(strings.Repeat("p", 5000), "1")}}
	s.holds(append(append(want, want[10], want[0], want[10]), impossible...)...)
	s.same(s.get())
}

func conditions(s subject) {
	first, second := row("run", "a", "1"), row("run", "a", "2")
	at := first.Key
	s.conflict(put(first, "0"))
	s.conflict(check(at, "1"))
	s.conflict(remove(at, "1"))
	s.write(check(at, ""))
	s.write(remove(at, ""))
	s.holds(table.Row{Key: at})

	s.create(first)
	for _, stale := range []string{"", "0"} {
		s.conflict(put(second, stale))
		s.conflict(check(at, stale))
		s.conflict(remove(at, stale))
	}
	s.write(check(at, "1"))
	s.holds(first)

	s.write(put(second, "1"))
	s.holds(second)
	s.write(remove(at, "2"))
	s.holds(table.Row{Key: at})
	s.create(first)
	s.holds(first)
}

func repeatedPut(s subject) {
	first, second := row("run", "a", "1"), row("run", "a", "2")
	s.create(first, first)
	s.write(put(second, "1"))
	s.write(put(second, "1"))
	s.conflict(put(first, ""))
	s.holds(second)
}

func badCalls(s subject) {
	good := row("run", "a", "1")
	changed := func(change func(*table.Write)) []table.Write {
		bad := put(row("run", "b", "1"), "")
		change(&bad)
		return []table.Write{put(good, ""), bad}
	}
	var tooMany []table.Write
	for i := range table.MaxWrites + 1 {
		tooMany = append(tooMany, put(row("run", fmt.Sprint(i), "1"), ""))
	}
	for name, writes := range map[string][]table.Write{
		"too many":       tooMany,
		"too large":      changed(func(w *table.Write) { w.Row.Data = make([]byte, table.MaxData+1) }),
		"a row twice":    changed(func(w *table.Write) { w.Row.Key = good.Key }),
		"an empty key":   changed(func(w *table.Write) { w.Row.Key.Sort = "" }),
		"a long key":     changed(func(w *table.Write) { w.Row.Key.Sort = strings.Repeat("k", 1025) }),
		"no version":     changed(func(w *table.Write) { w.Row.Version = "" }),
		"an old version": changed(func(w *table.Write) { w.IfVersion = w.Row.Version }),
		"half an entry":  changed(func(w *table.Write) { w.Row.Entries[1].Partition = "x" }),
		"an unknown op":  changed(func(w *table.Write) { w.Op = 9 }),
	} {
		err := s.table.Write(s.Context(), writes...)
		if err == nil || errors.Is(err, table.ErrConflict) || errors.Is(err, table.ErrUnavailable) {
			s.Errorf("%s: got %v, want an error that blames the call", name, err)
		}
	}
	s.write()
	s.same(s.query(table.Range{Partition: "run", Limit: 100}))
	s.same(s.query(table.Range{Limit: 1}))
	s.write(tooMany[:table.MaxWrites]...)

	if _, err := s.table.Query(s.Context(), table.Range{Partition: "run"}); err == nil {
		s.Error("a query without a limit was taken")
	}
	if _, err := s.table.QueryIndex(s.Context(), table.Indexes, table.Range{Partition: "run", Limit: 1}); err == nil {
		s.Error("a query of an unknown index was taken")
	}
}

func endedContext(s subject) {
	ctx, cancel := context.WithCancel(s.Context())
	cancel()
	next := row("run", "a", "1")
	if err := s.table.Write(ctx, put(next, "")); !errors.Is(err, context.Canceled) {
		s.Errorf("Write: got %v", err)
	}
	s.holds(table.Row{Key: next.Key})
	if _, err := s.table.Get(ctx, next.Key); !errors.Is(err, context.Canceled) {
		s.Errorf("Get: got %v", err)
	}
}

func deletePartition(s subject) {
	neighbours := []table.Row{row("ru", "a", "1"), row("run2", "a", "1")}
	s.create(neighbours...)
	for i := range 30 {
		next := row("run", fmt.Sprint(i), "1")
		next.Entries[0] = key("all", next.Key.Sort)
		s.create(next)
	}
	spared := row("run", "spared", "1")
	s.create(spared)
	s.ok(s.table.DeletePartition(s.Context(), "run", "spared"))
	s.ok(s.table.DeletePartition(s.Context(), "run", "spared"))
	s.same(s.query(table.Range{Partition: "run", Limit: 5}), spared)
	s.ok(s.table.DeletePartition(s.Context(), "run", ""))
	s.same(s.query(table.Range{Partition: "run", Limit: 100}))
	s.same(s.queryIndex(0, table.Range{Partition: "all", Limit: 100}))
	s.holds(append(neighbours, table.Row{Key: key("run", "7")})...)
	s.create(row("run", "7", "2"))
}
