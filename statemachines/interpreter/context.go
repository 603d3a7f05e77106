package interpreter

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"github.com/reprise/reprise/statemachines/asl"
)

// section is a member of the context object, `$$`.
type section string

// contextPattern matches the paths into the context object that are covered. $$.Execution lacks
// RoleArn, since there is no role.
var contextPattern = regexp.MustCompile(`^\$\$\.(` +
	`Execution(\.(Id|Name|StartTime|RedriveCount|RedriveTime|Input([.\[].*)?))?|` +
	`State\.(Name|RetryCount)|Task\.Token|Map\.Item(\.(Index|Value([.\[].*)?))?)$`)

// scope is where a path or a template is evaluated.
type scope struct {
	thread *thread
	// item and index are set only for an ItemSelector.
	item  string
	index int
}

// context builds one section of the context object, or "" if it is not there.
func (s scope) context(name section) string {
	t := s.thread
	switch {
	case name == "Execution":
		return t.execution.contextSection()
	case name == "State":
		return `{"Name":` + quote(t.state.name) + `,"RetryCount":` + strconv.Itoa(t.retryCount()) + "}"
	case name == "Task" && t.token != "":
		return `{"Token":` + quote(t.token) + "}"
	case name == "Map" && s.item != "":
		return `{"Item":{"Index":` + strconv.Itoa(s.index) + `,"Value":` + s.item + "}}"
	}
	return ""
}

func (x *Execution) contextSection() string {
	redriven := ""
	if x.redrives > 0 {
		redriven = `,"RedriveTime":` + timestamp(x.redriven)
	}
	return `{"Id":` + quote(x.id) + `,"Input":` + x.input + `,"Name":` + quote(x.name) +
		`,"StartTime":` + timestamp(x.started) + `,"RedriveCount":` + strconv.Itoa(x.redrives) + redriven + "}"
}

func (s scope) runtimeError(format string, args ...any) *Failure {
	return &Failure{
		Error: asl.ErrorRuntime,
		Cause: fmt.Sprintf("In the state %q: ", s.thread.state.name) + fmt.Sprintf(format, args...),
	}
}

func timestamp(at time.Time) string { return at.UTC().Format(`"2006-01-02T15:04:05.000Z"`) }

func quote(text string) string { return string(gjson.AppendJSONString(nil, text)) }

// compact checks JSON that comes from outside. All data inside an execution is compact JSON
// text: it is small, its size is its length, and paths read it without decoding it.
func compact(data []byte) (string, error) {
	out := bytes.NewBuffer(make([]byte, 0, len(data)))
	err := json.Compact(out, data)
	return out.String(), err
}
