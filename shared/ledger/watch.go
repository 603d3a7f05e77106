package ledger

import (
	"slices"
	"sync"
)

type watchers struct {
	mutex sync.Mutex
	byRun map[string][]chan struct{}
}

// Watch signals each time that this process saves the run's record. Other processes go unseen,
// so on AWS a watcher must also poll. Call stop when done.
func (l *Ledger) Watch(run string) (saved <-chan struct{}, stop func()) {
	w, signal := &l.watchers, make(chan struct{}, 1)
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.byRun == nil {
		w.byRun = map[string][]chan struct{}{}
	}
	w.byRun[run] = append(w.byRun[run], signal)
	return signal, func() {
		w.mutex.Lock()
		defer w.mutex.Unlock()
		w.byRun[run] = slices.DeleteFunc(w.byRun[run], func(other chan struct{}) bool { return other == signal })
		if len(w.byRun[run]) == 0 {
			delete(w.byRun, run)
		}
	}
}

func (w *watchers) notify(run string) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for _, signal := range w.byRun[run] {
		select {
		case signal <- struct{}{}:
		default:
		}
	}
}
