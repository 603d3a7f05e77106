package settings

import (
	"encoding/json"

	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/jsonvalue"
)

// Masked gives the JSON text of a setting that the node will store, with secrets masked.
func Masked(request action.Request, value any) (json.RawMessage, error) {
	if request.RedactValue != nil {
		value = request.RedactValue(value)
	}
	return jsonvalue.Marshal(value)
}
