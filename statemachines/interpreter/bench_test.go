package interpreter_test

import (
	"testing"

	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/statemachines/interpreter"
)

// BenchmarkTenTasks runs a Task shaped like the compiler's ten times, in one execution.
func BenchmarkTenTasks(b *testing.B) {
	machine := machineOf(b, `"A":{"Type":"Map","ItemsPath":"$.batch","MaxConcurrency":1,"ResultPath":null,"End":true,
		"ItemSelector":{"run.$":"$.run","items.$":"$$.Map.Item.Value"},
		"ItemProcessor":{"StartAt":"B","States":{"B":{TASK,"TimeoutSeconds":930,"ResultPath":null,"End":true,
			"Parameters":{"FunctionName":"step","Payload":{"op":"step","step":"b","run.$":"$.run","items.$":"$.items"}}}}}}`)
	input := []byte(`{"run":{"id":"01JGZ8Q4M5N6P7R8S9T0V1W2X3","execution":1},"batch":[[0],[1],[2],[3],[4],[5],[6],[7],[8],[9]]}`)
	reply := []byte(`{"Payload":{"enter":0},"StatusCode":200}`)
	virtual := clock.NewVirtual(epoch)
	defer virtual.Close()
	in := &interpreter.Interpreter{Clock: virtual, Invoke: func(interpreter.Call) ([]byte, *interpreter.Failure) { return reply, nil }}
	b.ReportAllocs()
	for b.Loop() {
		execution, err := in.New(machine, "id", "name", input)
		must(b, err)
		execution.Start()
		if virtual.RunUntilIdle(); execution.Status().State != engine.Succeeded {
			b.Fatal(execution.Status())
		}
	}
}
