package uses

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/reprise/reprise/functions/actions/internal/nodetest"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/node"
	"github.com/reprise/reprise/shared/value"
	"github.com/reprise/reprise/shared/workflow"
)

type scan struct {
	Page node.File `json:"page"`
}

type papers struct {
	scan
	Others map[string][]*node.File `json:"others,omitempty"`
	Note   string                  `json:"note,omitempty"`
	Raw    []byte                  `json:"raw,omitempty"`
	Extra  any                     `json:"extra,omitempty"`
}

func withPapers(t *testing.T, with map[string]any, run func(papers) (any, error)) (any, *action.Failure) {
	t.Helper()
	registry, err := node.NewRegistry(node.Define("stamp", func(_ context.Context, _ node.Call, in papers) (any, error) { return run(in) }))
	if err != nil {
		t.Fatal(err)
	}
	step := &workflow.Step{Action: &workflow.Action{Uses: "stamp", Sensitive: with["note"] == "sensitive"}}
	return Node{Registry: registry}.Attempt(t.Context(), action.Request{Step: step, Settings: with})
}

func echoPapers(in papers) (any, error) { return in, nil }

func TestFilesPassThroughANodeWithoutACopy(t *testing.T) {
	data := []byte("%PDF\xff\x00")
	file := value.NewFile(data, "application/pdf")
	output, failed := withPapers(t, map[string]any{"page": file, "others": map[string]any{"a": []any{file}}}, echoPapers)
	if failed != nil {
		t.Fatal(failed)
	}
	fields := output.(map[string]any)
	for _, leaf := range []any{fields["page"], fields["others"].(map[string]any)["a"].([]any)[0]} {
		got, _ := leaf.(*value.File).Bytes(t.Context())
		if len(got) != len(data) || &got[0] != &data[0] || leaf.(*value.File).Type != "application/pdf" {
			t.Errorf("got %+v", leaf)
		}
	}
	output, failed = withPapers(t, map[string]any{"page": nil}, echoPapers)
	nodetest.WantOutput(t, output, failed, `{"page":null}`)
}

func TestFilesAndDataDoNotStandInForEachOther(t *testing.T) {
	for _, name := range []string{"note", "raw", "extra"} {
		_, failed := withPapers(t, map[string]any{name: value.NewFile([]byte{1}, "")}, echoPapers)
		nodetest.WantFailure(t, failed, action.Failure{Category: failure.Expression, Refused: true, Message: "toBase64"})
	}
	for _, data := range []any{"text", map[string]any{"$file": "x"}} {
		_, failed := withPapers(t, map[string]any{"page": data}, echoPapers)
		nodetest.WantFailure(t, failed, action.Failure{Category: failure.BadRequest, Refused: true, Message: "a file is needed"})
	}
	_, failed := withPapers(t, map[string]any{"page": value.NewFile([]byte{1}, "")}, func(in papers) (any, error) { return json.Marshal(in) })
	nodetest.WantFailure(t, failed, action.Failure{Category: failure.Failed, Message: "a file cannot be written"})
}

func TestAFileCountsTowardTheLimit(t *testing.T) {
	_, failed := withPapers(t, nil, func(papers) (any, error) { return node.NewFile(make([]byte, limits.OutputBytes+1), ""), nil })
	nodetest.WantFailure(t, failed, action.Failure{Category: failure.TooLarge, Applied: true, Message: "32 MiB"})
}

func TestASensitiveNodesErrorShowsNothing(t *testing.T) {
	for _, run := range []func(papers) (any, error){
		func(papers) (any, error) { return nil, errors.New("card 4242") },
		func(papers) (any, error) { panic("card 4242") },
	} {
		if _, failed := withPapers(t, map[string]any{"note": "sensitive"}, run); failed == nil || strings.Contains(failed.Message, "4242") {
			t.Errorf("got %+v", failed)
		}
	}
}
