package httpaction

import (
	"net/url"
	"testing"

	"github.com/reprise/reprise/functions/actions/internal/nodetest"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/testtools"
	"github.com/reprise/reprise/shared/value"
)

func TestNestedValuesUseBrackets(t *testing.T) {
	for fields, want := range map[string]string{
		`{"metadata": {"order": 7, "gone": null}}`:  "metadata[order]=7",
		`{"lines": [{"sku": "a"}, {"sku": "b"}]}`:   "lines[0][sku]=a&lines[1][sku]=b",
		`{"tag": ["x", "y"], "a": {"b[]": [1, 2]}}`: "a[b][]=1&a[b][]=2&tag=x&tag=y",
		`{"grid": [[1, 2], [3]]}`:                   "grid[0]=1&grid[0]=2&grid[1]=3",
	} {
		tree, _ := jsonvalue.Decode([]byte(fields))
		encoded, err := encodeForm("form", tree)
		if got, _ := url.QueryUnescape(encoded); got != want {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}

func TestStripeTakesWhatIsSent(t *testing.T) {
	stripe := testtools.StripeMock(t)
	call := func(path, settings string, adjust ...func(object)) (object, *action.Failure) {
		tree, err := jsonvalue.Decode([]byte(settings))
		if err != nil {
			t.Fatal(err)
		}
		tree.(object)["headers"] = object{"Authorization": "Bearer sk_test_123"}
		for _, change := range adjust {
			change(tree.(object))
		}
		output, failed := sendWith(t, stripe+path, tree.(object))
		body, _ := output["body"].(object)
		return body, failed
	}
	body, failed := call("/v1/payment_intents", `{"form": {"amount": 1999, "currency": "eur", "description": "A&7 ü", "metadata": {"order": 7}, "payment_method_types[]": ["card", "ideal"]}}`)
	nodetest.WantOutput(t, []any{body["amount"], body["description"]}, failed, `[1999,"A&7 ü"]`)

	body, failed = call("/v1/checkout/sessions", `{"form": {"mode": "payment", "success_url": "https://shop.example", "line_items": [
		{"quantity": 2, "price_data": {"currency": "eur", "unit_amount": 500, "product_data": {"name": "Tea"}}}, {"quantity": 1, "price": "price_1"}]}}`)
	nodetest.WantOutput(t, body["object"], failed, `"checkout.session"`)

	body, failed = call("/v1/charges", `{"method": "GET", "query": {"created": {"gte": 1700000000}, "limit": 3}}`)
	nodetest.WantOutput(t, body["object"], failed, `"list"`)

	body, failed = call("/v1/files", `{"multipart": {"purpose": "dispute_evidence"}}`, func(settings object) {
		settings["multipart"].(object)["file"] = object{"file": value.NewFile(nodetest.EveryByte(), "application/pdf"), "name": "a.pdf"}
	})
	nodetest.WantOutput(t, body["purpose"], failed, `"dispute_evidence"`)

	// This shows that Stripe looks inside the brackets.
	_, failed = call("/v1/checkout/sessions", `{"form": {"line_items": [{"quantity": "many"}]}}`)
	nodetest.WantFailure(t, failed, action.Failure{Category: failure.BadRequest, Status: 400, Refused: true, Message: "quantity"})
}
