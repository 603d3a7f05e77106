package awscall

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/reprise/reprise/functions/actions/internal/settings"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/setting"
	"github.com/reprise/reprise/shared/workflow"
)

// FIFOWindow is how long SQS and SNS remember a deduplication id.
const FIFOWindow = 5 * time.Minute

const fifoSuffix = ".fifo"

// FIFORule is the default mode of an action whose setting names a queue or a topic.
func FIFORule(setting string) *workflow.ModeRule {
	return &workflow.ModeRule{Setting: setting, Suffix: fifoSuffix, Then: workflow.ModeKey, Else: workflow.ModeNone}
}

// CheckGroup reports a FIFO queue or topic that is written out, and has no `group`.
func CheckGroup(destination string) func(setting.Written) {
	return func(written setting.Written) {
		if written.Has(destination) && written.Lacks("group") && strings.HasSuffix(fmt.Sprint(written.Value(destination)), fifoSuffix) {
			written.Errorf("", `a FIFO %s needs "group"`, destination)
		}
	}
}

// Message is what a message to SQS and one to SNS have in common.
type Message struct {
	Destination, Body string
	// Group and Deduplication are nil if there is none.
	Group, Deduplication *string
	Attributes           map[string]Attribute
}

// Attribute is a value with its data type, String or Number.
type Attribute struct{ Type, Value *string }

// ReadMessage reads the settings of those two names, `group` and `attributes`. A body that is not text is sent as JSON.
func ReadMessage(request action.Request, fields settings.Fields, destination, body string) (m Message, err error) {
	to, badDestination := fields.Required(destination)
	group, badGroup := fields.Text("group")
	text, badBody := settings.TextOrJSON(body, fields[body])
	m = Message{Destination: strings.TrimSpace(to), Body: string(text), Group: Optional(group)}
	m.Attributes, err = readAttributes(fields["attributes"])
	switch fifo := strings.HasSuffix(m.Destination, fifoSuffix); {
	case fifo && request.Mode.SendsKey():
		m.Deduplication = &request.Key
	case fifo: // It needs an id all the same.
		m.Deduplication = new(request.Key + "-" + strconv.Itoa(request.Attempt))
	case request.Mode.SendsKey():
		err = fmt.Errorf("only a FIFO %s takes a key: leave `idempotency` out, or write `idempotency: safe` if a repeat does no harm", destination)
	}
	return m, errors.Join(badDestination, badGroup, badBody, err)
}

func readAttributes(given any) (map[string]Attribute, error) {
	object, isObject := given.(map[string]any)
	if !isObject && given != nil {
		return nil, settings.Mismatch("attributes", "an object", given)
	}
	attributes := map[string]Attribute{}
	for name, value := range object {
		text, isScalar := settings.Scalar(value)
		switch _, isNumber := value.(json.Number); {
		case isNumber:
			attributes[name] = Attribute{new("Number"), &text}
		case text != "":
			attributes[name] = Attribute{new("String"), &text}
		case !isScalar && value != nil:
			return nil, settings.Mismatch("attributes."+name, "text or a number", value)
		}
	}
	return attributes, nil
}

// Optional is nil for an empty text, which the services refuse where they take none at all.
func Optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// RegionOf gives the region in an ARN, or else the usual one.
func RegionOf(resource, usual string) string {
	parsed, _ := arn.Parse(resource) // Anything else has no region.
	return cmp.Or(parsed.Region, usual)
}
