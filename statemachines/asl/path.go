package asl

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/reprise/reprise/shared/jsonvalue"
)

// Path is a JSONPath such as "$.run", or Null. The empty Path leaves its field out.
type Path string

// Null is written as JSON's null: as a ResultPath it drops the result, and as an InputPath or
// OutputPath it gives an empty object.
const Null Path = "null"

// MarshalJSON implements json.Marshaler.
func (p Path) MarshalJSON() ([]byte, error) {
	if p == Null {
		return []byte(Null), nil
	}
	return jsonvalue.Marshal(string(p))
}

// UnmarshalJSON implements json.Unmarshaler.
func (p *Path) UnmarshalJSON(data []byte) error {
	if string(data) == string(Null) {
		*p = Null
		return nil
	}
	var text string
	if err := json.Unmarshal(data, &text); err != nil {
		return err
	}
	if !strings.HasPrefix(text, "$") {
		return fmt.Errorf("the path %q does not begin with $", text)
	}
	*p = Path(text)
	return nil
}
