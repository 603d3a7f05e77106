package node

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/value"
)

// Encode gives a node's input or output as JSON in which a string stands for each File, and the
// files by those strings. No file's content is copied.
func Encode(data any) (encoded []byte, files map[string]File, err error) {
	if encoded, err = jsonvalue.Marshal(data); !errors.Is(err, value.ErrFileInJSON) {
		return encoded, nil, err
	}
	found := filesIn(data)
	files = make(map[string]File, len(found))
	for _, file := range found {
		files[file.state.token] = file
		file.state.encoders.Add(1)
	}
	defer func() {
		for _, file := range found {
			file.state.encoders.Add(-1)
		}
	}()
	encoded, err = jsonvalue.Marshal(data)
	return encoded, files, err
}

// fill gives the files in a decoded input their content. Each given file must have found a File.
func fill(in any, given map[string]File) error {
	taken := map[string]bool{}
	for _, file := range filesIn(in) {
		source, ok := given[file.state.token]
		if !ok {
			return errNoFile
		}
		taken[file.state.token] = true
		file.state.data, file.state.mediaType = source.Bytes(), source.Type()
	}
	if len(taken) < len(given) {
		return fmt.Errorf("the node takes no file there, and %w", value.ErrFileInJSON)
	}
	return nil
}

// filesIn finds the files in all that encoding/json would visit.
func filesIn(data any) []File {
	var search fileSearch
	search.visit(reflect.ValueOf(data), 0)
	return search.found
}

type fileSearch struct {
	found []File
	// tooDeep ends the search, which a cycle would make endless.
	tooDeep bool
}

// deepestSearch allows for the pointers and interfaces between the levels of JSON.
const deepestSearch = 10 * limits.JSONDepth

func (s *fileSearch) visit(v reflect.Value, depth int) {
	if s.tooDeep = s.tooDeep || depth > deepestSearch; s.tooDeep {
		return
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		s.visit(v.Elem(), depth+1)
	case reflect.Map:
		for entries := v.MapRange(); entries.Next(); {
			s.visit(entries.Value(), depth+1)
		}
	case reflect.Slice, reflect.Array:
		for i := 0; i < v.Len() && v.Type().Elem().Kind() != reflect.Uint8; i++ {
			s.visit(v.Index(i), depth+1)
		}
	case reflect.Struct:
		s.visitStruct(v, depth)
	default:
	}
}

func (s *fileSearch) visitStruct(v reflect.Value, depth int) {
	if v.Type() == reflect.TypeFor[File]() {
		if file, _ := reflect.TypeAssert[File](v); !file.IsZero() {
			s.found = append(s.found, file)
		}
		return
	}
	for field, content := range v.Fields() {
		if (field.IsExported() || field.Anonymous) && field.Tag.Get("json") != "-" {
			s.visit(content, depth+1)
		}
	}
}
