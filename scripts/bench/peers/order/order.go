// Package order is the work of one run, for the peers that are written in Go.
package order

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
)

// Steps names the five calls. Each sends the id that the one before it was given.
var Steps = []string{"reserve", "charge", "pack", "ship", "notify"}

// Order is a run's input.
type Order struct {
	Order string `json:"order"`
}

// Receipt is the shop's answer to a call, and the last one is a run's output.
type Receipt struct {
	ID string `json:"id"`
}

var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 1024}}

// Post makes one of the calls.
func Post(ctx context.Context, shop, step string, order Order, after Receipt) (receipt Receipt, err error) {
	body, err := json.Marshal(map[string]string{"order": order.Order, "after": after.ID})
	if err != nil {
		return receipt, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, shop+"/"+step, bytes.NewReader(body))
	if err != nil {
		return receipt, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := client.Do(request)
	if err != nil {
		return receipt, err
	}
	defer func() { err = errors.Join(err, response.Body.Close()) }()
	if response.StatusCode != http.StatusOK {
		return receipt, fmt.Errorf("%s answered %s", step, response.Status)
	}
	err = json.NewDecoder(response.Body).Decode(&receipt)
	return receipt, err
}
