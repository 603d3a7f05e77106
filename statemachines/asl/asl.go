// Package asl holds the part of the Amazon States Language, in JSONPath mode, that the compiler
// writes and the interpreter reads.
package asl

import (
	"bytes"
	"encoding/json"

	"github.com/reprise/reprise/shared/jsonvalue"
)

// Machine is a state machine, a Parallel's branch or a Map's item processor.
type Machine struct {
	Comment string `json:"Comment,omitempty"`
	// ProcessorConfig belongs to an item processor.
	ProcessorConfig *ProcessorConfig `json:"ProcessorConfig,omitempty"`
	StartAt         string           `json:"StartAt"`
	// TimeoutSeconds belongs to the outermost machine.
	TimeoutSeconds int               `json:"TimeoutSeconds,omitempty"`
	States         map[string]*State `json:"States"`
}

// ProcessorConfig says how a Map runs its items.
type ProcessorConfig struct {
	Mode string `json:"Mode"`
}

// Inline is the Mode of a Map that runs inside its own execution, and the default.
const Inline = "INLINE"

// Type is the kind of a state.
type Type string

// The kinds of states.
const (
	Task     Type = "Task"
	Pass     Type = "Pass"
	Choice   Type = "Choice"
	Wait     Type = "Wait"
	Map      Type = "Map"
	Parallel Type = "Parallel"
	Succeed  Type = "Succeed"
	Fail     Type = "Fail"
)

// The Resources that call a Lambda function.
const (
	LambdaInvoke         = "arn:aws:states:::lambda:invoke"
	LambdaInvokeAndAwait = LambdaInvoke + WaitForTaskToken
	// WaitForTaskToken ends the Resource of a Task whose result comes with its token.
	WaitForTaskToken = ".waitForTaskToken"
)

// Template builds a JSON object. A key that ends in ".$" takes its value from a path or an
// intrinsic function; any other value is copied, and may hold further templates.
type Template = map[string]any

// State is a state of any Type. Each Type takes only some of the fields.
type State struct {
	Type    Type   `json:"Type"`
	Comment string `json:"Comment,omitempty"`

	Resource   string   `json:"Resource,omitempty"`
	InputPath  Path     `json:"InputPath,omitempty"`
	Parameters Template `json:"Parameters,omitzero"`
	// Result is a Pass's.
	Result json.RawMessage `json:"Result,omitempty"`

	Choices []Rule `json:"Choices,omitempty"`
	Default string `json:"Default,omitempty"`

	// A Wait takes one of these four.
	Seconds       *int   `json:"Seconds,omitempty"`
	SecondsPath   Path   `json:"SecondsPath,omitempty"`
	Timestamp     string `json:"Timestamp,omitempty"`
	TimestampPath Path   `json:"TimestampPath,omitempty"`

	ItemsPath    Path     `json:"ItemsPath,omitempty"`
	ItemSelector Template `json:"ItemSelector,omitzero"`
	// MaxConcurrency of 0 leaves only the limit of an inline Map.
	MaxConcurrency int        `json:"MaxConcurrency,omitempty"`
	ItemProcessor  *Machine   `json:"ItemProcessor,omitempty"`
	Branches       []*Machine `json:"Branches,omitempty"`

	// Error and Cause are a Fail's.
	Error string `json:"Error,omitempty"`
	Cause string `json:"Cause,omitempty"`

	ResultSelector     Template  `json:"ResultSelector,omitzero"`
	ResultPath         Path      `json:"ResultPath,omitempty"`
	OutputPath         Path      `json:"OutputPath,omitempty"`
	TimeoutSeconds     int       `json:"TimeoutSeconds,omitempty"`
	TimeoutSecondsPath Path      `json:"TimeoutSecondsPath,omitempty"`
	Retry              []Retrier `json:"Retry,omitempty"`
	Catch              []Catcher `json:"Catch,omitempty"`

	Next string `json:"Next,omitempty"`
	End  bool   `json:"End,omitempty"`
}

// Marshal writes a definition, with `<`, `>` and `&` left as they are. Whitespace counts toward
// MaxDefinitionBytes, so it is indented only if that leaves ample room.
func Marshal(machine *Machine) ([]byte, error) {
	compact, err := jsonvalue.Marshal(machine)
	if err != nil {
		return nil, err
	}
	compact = append(compact, '\n')
	var indented bytes.Buffer
	if err := json.Indent(&indented, compact, "", "  "); err != nil || indented.Len() > MaxDefinitionBytes/2 {
		return compact, err
	}
	return indented.Bytes(), nil
}

// Unmarshal reads a definition. A field that these types lack is an error, never dropped.
func Unmarshal(definition []byte) (*Machine, error) {
	decoder := json.NewDecoder(bytes.NewReader(definition))
	decoder.UseNumber()
	decoder.DisallowUnknownFields()
	machine := &Machine{}
	if err := decoder.Decode(machine); err != nil {
		return nil, err
	}
	return machine, nil
}
