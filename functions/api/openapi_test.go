package api

import (
	"net/http"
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

	fill := strings.NewReplacer("{id}", id, "{name}", "main", "{path}", "ship", "{step}", "ship")
	checked := 0
	for _, route := range routes() {
		method, path, _ := strings.Cut(strings.Replace(route.pattern, "...}", "}", 1), " ")
		if method == http.MethodDelete { // It has no body, and would take the run away.
			continue
		}
		answer := r.send(fill.Replace(route.pattern), map[string]string{"cancelRuns": `{"preview": true}`}[route.id])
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

func TestARouteTakesTheQueryThatOpenAPIListsAndNoOther(t *testing.T) {
	r := newRig(t, clock.Real{})
	type operation struct {
		Parameters []struct{ Name, In string }
		Responses  map[string]any
	}
	document := decode[struct {
		Paths map[string]map[string]operation
	}](r, 200, r.send("GET /openapi.json", ""))
	for path, operations := range document.Paths {
		for method, operation := range operations {
			route := strings.ToUpper(method) + " " + pathParameter.ReplaceAllString(path, "x") + "?"
			for _, parameter := range operation.Parameters {
				if parameter.In == "query" {
					route += parameter.Name + "=&"
				}
			}
			refuses := func(route string) bool { return strings.Contains(r.send(route, "").Body.String(), "query parameter") }
			if refuses(route) || refuses(route+"other=1") != isAPIPath(path) || isAPIPath(path) && operation.Responses["422"] == nil {
				t.Errorf("%s disagrees with the document", route)
			}
		}
	}
}
