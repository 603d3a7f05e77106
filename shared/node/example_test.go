package node_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/reprise/reprise/shared/node"
)

func Example() {
	type order struct {
		SKU   string `json:"sku"`
		Count int    `json:"count"`
	}
	type reservation struct {
		ID string `json:"id"`
	}
	reserve := node.Define("reserve-stock", func(_ context.Context, call node.Call, in order) (reservation, error) {
		if in.Count > 10 {
			return reservation{}, node.Permanent(errors.New("only 10 are in stock"))
		}
		// A retry has the same key, so it names the same reservation.
		return reservation{ID: in.SKU + "/" + call.Key}, nil
	})

	// Reprise calls a node like this, and so can its tests.
	for _, with := range []string{`{"sku": "tea", "count": 2}`, `{"sku": "tea", "count": 99}`, `{"count": "two"}`} {
		output, err := reserve.Run(context.Background(), node.Call{Key: "k1"}, []byte(with))
		if err != nil {
			fmt.Printf("%s: %v\n", node.Explain(err).Category, err)
		} else {
			fmt.Printf("%+v\n", output)
		}
	}
	// Output:
	// {ID:tea/k1}
	// failed: only 10 are in stock
	// bad_request: reserve-stock: with.count must be a whole number that fits int, not this string
}
