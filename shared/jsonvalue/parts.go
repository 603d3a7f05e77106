package jsonvalue

import (
	"strings"
	"unsafe"

	"github.com/tidwall/gjson"
)

// Path is the keys that lead to a part of a value. It ends at the first empty one, so the zero
// Path is the whole value.
type Path [5]string

// DecodeParts is Decode for valid JSON of which only the paths will be read. Members that lie off
// them are null. A decoded value can take ten times the memory of its text.
func DecodeParts(data []byte, paths []Path) (any, error) {
	// The text is only read, and nothing that is returned points into it, so it need not be copied.
	return decodeParts(gjson.Parse(unsafe.String(unsafe.SliceData(data), len(data))), paths, 0)
}

func decodeParts(value gjson.Result, paths []Path, depth int) (_ any, err error) {
	onward := map[string][]Path{}
	for _, path := range paths {
		if !value.IsObject() || depth == len(path) || path[depth] == "" {
			return Decode(unsafe.Slice(unsafe.StringData(value.Raw), len(value.Raw)))
		}
		onward[path[depth]] = append(onward[path[depth]], path)
	}
	members := map[string]any{}
	for key, member := range value.ForEach {
		name := strings.Clone(key.Str) // Or it would keep the whole text in memory.
		if members[name] = nil; onward[name] == nil {
			continue
		}
		if members[name], err = decodeParts(member, onward[name], depth+1); err != nil {
			return nil, err
		}
	}
	return members, nil
}
