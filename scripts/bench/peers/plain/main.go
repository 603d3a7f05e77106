// Plain makes a run's five calls and stores nothing: the ceiling for any engine.
//
//	plain ADDRESS SHOP_URL
package main

import (
	"encoding/json"
	"log"
	"net/http"
	"os"

	"github.com/reprise/reprise/scripts/bench/peers/order"
)

func main() {
	address, shop := os.Args[1], os.Args[2]
	log.Fatal(http.ListenAndServe(address, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var (
			input   order.Order
			receipt order.Receipt
		)
		err := json.NewDecoder(r.Body).Decode(&input)
		for _, step := range order.Steps {
			if err == nil {
				receipt, err = order.Post(r.Context(), shop, step, input, receipt)
			}
		}
		if err == nil {
			err = json.NewEncoder(w).Encode(receipt)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
		}
	})))
}
