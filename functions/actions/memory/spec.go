package memory

import (
	"bytes"

	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/setting"
	"github.com/reprise/reprise/shared/workflow"
)

// Spec describes the action.
var Spec = action.Spec{
	Kind: workflow.Memory, Doc: "Read or write the store that all workflows share.", Settings: known, Check: check,
	Mode:  workflow.ModeSafe,
	Reach: action.Ledger, New: func(env action.Env) action.Node { return Node{Ledger: env.Ledger, Clock: env.Clock} },
}

var ops = []string{"get", "set", "add", "delete"}

var known = setting.List{
	{Name: "op", Type: setting.Text, Required: true, Words: ops, Doc: "add stores the value only if the key is absent."},
	{Name: "key", Type: setting.Text, Required: true, Doc: "The name of the value."},
	{Name: "value", Type: setting.Data, Stored: true, Doc: "What set or add stores."},
	{Name: "ttl", Type: setting.Duration, Doc: "How long the value is kept. By default, for good."},
}

func check(written setting.Written) {
	encoded, err := jsonvalue.Marshal(written.Value("value"))
	if err == nil && len(encoded) > limits.MemoryValueBytes && !bytes.Contains(encoded, []byte("${{")) {
		written.Errorf("value", "the value is larger than the limit of %d KiB for memory", limits.MemoryValueBytes>>10)
	}
	switch op := written.Word("op"); op {
	case "set":
		if written.Lacks("value") {
			written.Errorf("", `"memory" needs "value" to set`)
		}
	case "get", "delete":
		for _, name := range []string{"value", "ttl"} {
			if written.Has(name) {
				written.KeyErrorf(name, "%q is only for set and add, not for %s", name, op)
			}
		}
	}
}
