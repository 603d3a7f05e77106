package nodes

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/reprise/reprise/shared/node"
)

type order struct {
	Bank  string `json:"bank" xml:"-"`
	IBAN  string `json:"iban" xml:"iban"`
	Cents int64  `json:"cents" xml:"cents"`
	// Reference is how the bank knows an order that it has seen before.
	Reference string `json:"-" xml:"reference,attr"`
}

type receipt struct {
	ID     string `json:"id" xml:"id"`
	Status string `json:"-" xml:"status"`
}

// transfer pays through a bank that speaks XML, and that says in the body whether it paid.
var transfer = node.Define("transfer", func(ctx context.Context, call node.Call, in order) (out receipt, err error) {
	in.Reference = call.Key
	body, err := xml.Marshal(in)
	if err != nil {
		return out, node.Permanent(err)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, in.Bank+"/transfers", bytes.NewReader(body))
	if err != nil {
		return out, node.Permanent(err)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return out, node.InDoubt(node.Fail(node.Network, err))
	}
	defer func() { _ = response.Body.Close() }()
	if err := xml.NewDecoder(response.Body).Decode(&out); err != nil {
		return out, node.InDoubt(fmt.Errorf("the bank answered %s, and no receipt: %w", response.Status, err))
	}
	switch out.Status {
	case "booked":
		return out, nil
	case "closed":
		return out, node.RetryAfter(errors.New("the bank is closing its books"), 15*time.Minute)
	case "no-funds":
		return out, node.Fail(node.Rejected, errors.New("our account lacks the funds"))
	}
	return out, node.InDoubt(fmt.Errorf("the bank says %q", out.Status))
})
