package cli

import (
	"encoding/json"
	"io"
	"strings"

	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/view"
)

// byPath reads flags of the form PATH=VALUE. One may also be the API's whole object, or a file of it.
func byPath[T any](flag string, values []string, stdin io.Reader, read func(flag, value string) (T, error)) (map[string]T, error) {
	all := map[string]T{}
	for _, value := range values {
		entries := map[string]json.RawMessage{}
		if path, rest, cut := strings.Cut(value, "="); strings.HasPrefix(value, "{") || strings.HasPrefix(value, "@") {
			text, err := readJSON(flag, value, stdin, limits.OutputBytes)
			if err != nil {
				return nil, err
			}
			if json.Unmarshal(text, &entries) != nil {
				return nil, usage("%s %s must hold an object, by the paths of steps", flag, value)
			}
		} else if entries[path] = json.RawMessage(rest); !cut || path == "" {
			return nil, usage("%s takes PATH=VALUE, and is %q", flag, value)
		}
		for path, text := range entries {
			if _, twice := all[path]; twice {
				return nil, usage("%s names %s twice", flag, path)
			}
			var err error
			if all[path], err = read(flag+" "+path, string(text)); err != nil {
				return nil, err
			}
		}
	}
	return all, nil
}

func readResolution(flag, value string, stdin io.Reader) (resolution view.Resolution, err error) {
	switch answer, output, hasOutput := strings.Cut(value, ":"); {
	case value == "not-applied":
		resolution.Applied = new(false)
	case answer == "applied":
		if resolution.Applied = new(true); hasOutput {
			resolution.Output, err = readJSON(flag, output, stdin, limits.OutputBytes)
		}
	default:
		fields := json.NewDecoder(strings.NewReader(value))
		fields.DisallowUnknownFields()
		if fields.Decode(&resolution) != nil || resolution.Applied == nil {
			err = usage("%s must be applied, applied:OUTPUT or not-applied, and is %q", flag, value)
		}
	}
	return resolution, err
}
