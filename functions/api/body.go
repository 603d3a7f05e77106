package api

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/limits"
)

// sizeLimit is the most that a body or a value may hold, with its name for the refusal.
type sizeLimit struct {
	bytes int64
	of    string
}

var (
	inputLimit  = sizeLimit{limits.RunInputBytes, "a run's input"}
	replayLimit = sizeLimit{limits.RunInputBytes + limits.OutputBytes, "a replay request"}
	fieldsLimit = sizeLimit{64 << 10, "this request"}
)

func (l sizeLimit) check(size int64) error {
	if size <= l.bytes {
		return nil
	}
	most := fmt.Sprintf("%d KiB", l.bytes>>10)
	if l.bytes >= 1<<20 {
		most = fmt.Sprintf("%d MiB", l.bytes>>20)
	}
	return problem(http.StatusRequestEntityTooLarge, "%s is larger than the limit of %s", l.of, most)
}

// readBody reads no more than the limit, also of a compressed body.
func readBody(r *http.Request, limit sizeLimit) ([]byte, error) {
	if err := limit.check(r.ContentLength); err != nil {
		return nil, err
	}
	source := io.LimitReader(r.Body, limit.bytes+1)
	switch coding := strings.ToLower(r.Header.Get("Content-Encoding")); coding {
	case "", "identity":
	case "gzip", "x-gzip":
		unzipped, err := gzip.NewReader(source)
		if err != nil {
			return nil, problem(http.StatusBadRequest, "the body is not gzip, as its Content-Encoding says: %v", err)
		}
		source = io.LimitReader(unzipped, limit.bytes+1)
	default:
		return nil, problem(http.StatusUnsupportedMediaType, "the Content-Encoding %q is not supported: send gzip or none", coding)
	}
	body, err := io.ReadAll(source)
	if err != nil {
		return nil, problem(http.StatusBadRequest, "the body could not be read: %v", err)
	}
	return body, limit.check(int64(len(body)))
}

// asUTF8 does not look at the Content-Type.
func asUTF8(body []byte) ([]byte, error) {
	text, err := jsonvalue.UTF8(body)
	if err != nil {
		return nil, problem(http.StatusBadRequest, "the body is not JSON: %v", err)
	}
	return text, nil
}

// readFields reads a body into one of the request types. An unknown field is refused: ignoring
// a misspelled `preview` would start a replay.
func readFields[T any](r *http.Request, limit sizeLimit) (T, error) {
	var fields T
	body, err := readBody(r, limit)
	if err != nil {
		return fields, err
	}
	text, err := asUTF8(body)
	if err != nil || len(bytes.TrimSpace(text)) == 0 {
		return fields, err
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, &struct{}{})); ok {
		return fields, problem(http.StatusBadRequest, "the body is not JSON: %v, at byte %d", syntax, syntax.Offset)
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	var mistyped *json.UnmarshalTypeError
	switch err := decoder.Decode(&fields); {
	case errors.As(err, &mistyped) && mistyped.Field == "":
		return fields, invalid("the body must be a JSON object, and is a JSON %s", mistyped.Value)
	case mistyped != nil:
		return fields, invalid("the field %q must be %s, and is a JSON %s", mistyped.Field, describe(mistyped.Type), mistyped.Value)
	case err != nil:
		return fields, invalid("%s: the body takes %s", strings.TrimPrefix(err.Error(), "json: "), fieldNames(reflect.TypeFor[T]()))
	}
	return fields, nil
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Int:
		return "a whole number"
	case reflect.Float64:
		return "a number"
	}
	return "an object"
}

func fieldNames(t reflect.Type) string {
	var names []string
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		names = append(names, name)
	}
	return strings.Join(names, ", ")
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
