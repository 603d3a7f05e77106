package demo

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
)

// The kinds of entry in the shop's books.
const (
	reservation = "reservation"
	charge      = "charge"
	shipment    = "shipment"
	payout      = "payout"
	refund      = "refund"
)

// entry is something that the shop really did.
type entry struct {
	ID     string      `json:"id"`
	Kind   string      `json:"kind"`
	Order  any         `json:"order,omitempty"`
	Amount json.Number `json:"amount,omitempty"`
	Key    string      `json:"key,omitempty"`
	// Requests counts how often it was asked for.
	Requests int `json:"requests"`
}

// faults is what is wrong with the shop.
type faults struct {
	// slowCharge takes the money and never answers, and lostPayout pays and hangs up.
	slowCharge, lostPayout     bool
	shippingDown, paymentsDown bool
}

// shop honours idempotency keys, except for payouts.
type shop struct {
	mu     sync.Mutex
	books  []entry
	faults faults
	// alerts are the states that monitoring has been told of.
	alerts []string
}

func (s *shop) suffer(now faults) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = now
}

func (s *shop) entries() []entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	return append([]entry{}, s.books...)
}

func (s *shop) handler() http.Handler {
	mux := http.NewServeMux()
	for path, kind := range map[string]string{"/reserve": reservation, "/charge": charge, "/ship": shipment, "/payout": payout, "/refund": refund} {
		mux.HandleFunc("POST "+path, func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, kind) })
	}
	mux.HandleFunc("GET /books", func(w http.ResponseWriter, _ *http.Request) { answer(w, http.StatusOK, s.entries()) })
	mux.HandleFunc("PUT /services/{name}", s.monitor)
	return mux
}

func (s *shop) monitor(w http.ResponseWriter, r *http.Request) {
	var alert struct{ State string }
	if err := json.NewDecoder(r.Body).Decode(&alert); err != nil {
		answer(w, http.StatusBadRequest, map[string]string{"error": err.Error()})
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.alerts = append(s.alerts, alert.State)
}

func (s *shop) alerted() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.alerts)
}

func (s *shop) serve(w http.ResponseWriter, r *http.Request, kind string) {
	var asked entry
	// Only once the body is read to its end does the server notice a caller that gives up.
	if body, err := io.ReadAll(r.Body); err != nil || json.Unmarshal(body, &asked) != nil {
		answer(w, http.StatusBadRequest, map[string]string{"error": "the body must be JSON with an order or an amount"})
		return
	}
	if asked.Kind, asked.Key = kind, ""; kind != payout {
		asked.Key = r.Header.Get("Idempotency-Key")
	}
	switch done, faults := s.book(asked); {
	case done.ID == "" && kind == charge:
		answer(w, http.StatusServiceUnavailable, map[string]string{"error": "payments are down"})
	case done.ID == "":
		answer(w, http.StatusServiceUnavailable, map[string]string{"error": "shipping is down"})
	case kind == charge && faults.slowCharge && done.Requests == 1:
		<-r.Context().Done()
	case kind == payout && faults.lostPayout:
		panic(http.ErrAbortHandler) // That is how a handler hangs up.
	default:
		answer(w, http.StatusOK, map[string]string{"id": done.ID})
	}
}

// book does what is asked, unless it has done so under that key. It gives no entry if it cannot.
func (s *shop) book(asked entry) (entry, faults) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if asked.Kind == shipment && s.faults.shippingDown || asked.Kind == charge && s.faults.paymentsDown {
		return entry{}, s.faults
	}
	for i := range s.books {
		if done := &s.books[i]; done.Kind == asked.Kind && done.Key == asked.Key && asked.Key != "" {
			done.Requests++
			return *done, s.faults
		}
	}
	asked.ID, asked.Requests = fmt.Sprintf("%s-%d", asked.Kind, len(s.books)+1), 1
	s.books = append(s.books, asked)
	return asked, s.faults
}

func answer(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // A caller that has gone needs no answer.
}
