package api

import (
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/ledger"
)

func TestAnswersFitTheOpenAPIDocument(t *testing.T) {
	r := newRig(t, clock.Real{})
	id := r.start("").ID
	r.must(r.config.System.Ledger.Save(t.Context(),
		&ledger.Step{Run: id, Address: ledger.Address{ID: "ship"}, Status: ledger.Running}, ledger.LetterOf(id, "test")))
	compiler := jsonschema.NewCompiler()
	r.must(compiler.AddResource("urn:api", decode[any](r, 200, r.send("GET /openapi.json", ""))))

	fill := strings.NewReplacer("{id}", id, "{name}", "main", "{path}", "ship")
	checked := 0
	for _, route := range routes() {
		method, path, _ := strings.Cut(route.pattern, " ")
		answer := r.send(fill.Replace(route.pattern), "")
		mediaType, status := answer.Header().Get("Content-Type"), answer.Result().Status[:3]
		pointer := strings.NewReplacer("/", "~1", " ", "/").Replace(strings.Join([]string{
			"paths", path, strings.ToLower(method), "responses", status, "content", mediaType, "schema"}, " "))
		schema, err := compiler.Compile("urn:api#/" + pointer)
		if err == nil {
			err = schema.Validate(decode[any](r, answer.Code, answer))
		}
		if err != nil {
			t.Errorf("%s answered %s: %v", route.pattern, status, err)
		}
		if mediaType == jsonType {
			checked++
		}
	}
	if checked < len(routes())*2/3 {
		t.Errorf("only %d routes succeeded", checked)
	}
}
