package scale

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/reprise/reprise/shared/ledger/dynamo"
)

// bill is what calls to DynamoDB cost, by its rules: a consistent read takes a unit for each 4 KB
// of an item, also of an absent one, and a write one for each 1 KB.
type bill struct{ trips, readUnits, writeUnits int }

// meter is the SDK's HTTP client. It bills the calls as they go over the wire.
type meter struct {
	bill
	// largest is the size of the largest item written, and unbilled has the calls of other kinds.
	largest  int
	unbilled []string
}

// wireItem maps an attribute's name to its type and value.
type wireItem map[string]map[string]string

func (i wireItem) size() (bytes int) {
	for name, typed := range i {
		for _, value := range typed {
			bytes += len(name) + len(value)
		}
	}
	return bytes
}

func units(bytes, each int) int { return max((bytes+each-1)/each, 1) }

func (m *meter) Do(request *http.Request) (*http.Response, error) {
	m.trips++
	_, operation, _ := strings.Cut(request.Header.Get("X-Amz-Target"), ".")
	if operation != "GetItem" && operation != "BatchGetItem" && operation != "PutItem" {
		m.unbilled = append(m.unbilled, fmt.Sprint(operation, " ", request.URL.Path))
		return http.DefaultClient.Do(request)
	}
	var (
		asked struct {
			Item         wireItem
			RequestItems map[string]struct{ Keys []wireItem }
		}
		answered struct {
			Item      wireItem
			Responses map[string][]wireItem
		}
	)
	if err := peek(&request.Body, &asked); err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	err = peek(&response.Body, &answered)
	switch operation {
	case "GetItem":
		m.readUnits += units(answered.Item.size(), 4<<10)
	case "PutItem":
		m.largest = max(m.largest, asked.Item.size())
		m.writeUnits += units(asked.Item.size(), 1<<10)
		for _, index := range dynamo.Indexes {
			if asked.Item[index.PartitionKey] != nil {
				m.unbilled = append(m.unbilled, "a write to "+index.Name)
			}
		}
	}
	for table, wanted := range asked.RequestItems {
		m.readUnits += len(wanted.Keys) - len(answered.Responses[table])
		for _, found := range answered.Responses[table] {
			m.readUnits += units(found.size(), 4<<10)
		}
	}
	return response, err
}

// peek decodes a body, and leaves it to be read again.
func peek(body *io.ReadCloser, target any) error {
	text, err := io.ReadAll(*body)
	err = errors.Join(err, (*body).Close(), json.Unmarshal(text, target))
	*body = io.NopCloser(bytes.NewReader(text))
	return err
}
