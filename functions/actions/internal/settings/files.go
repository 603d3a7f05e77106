package settings

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/value"
)

// TextType is the media type of text that is sent without another.
const TextType = "text/plain; charset=utf-8"

// Mismatch is the error for a setting of the wrong kind. For a file it wraps value.ErrFileInJSON.
func Mismatch(name, want string, got any) error {
	kind := "a number"
	switch got.(type) {
	case *value.File:
		return fmt.Errorf("%s: %w", name, value.ErrFileInJSON)
	case nil:
		kind = "null"
	case bool:
		kind = "a boolean"
	case string:
		kind = "text"
	case []any:
		kind = "a list"
	case map[string]any:
		kind = "an object"
	}
	return fmt.Errorf("%s must be %s, not %s", name, want, kind)
}

// JSON encodes a setting, and names it if it holds a file.
func JSON(name string, setting any) ([]byte, error) {
	encoded, err := jsonvalue.Marshal(setting)
	if errors.Is(err, value.ErrFileInJSON) {
		return nil, fmt.Errorf("%s: %w", name, value.ErrFileInJSON)
	}
	return encoded, err
}

// Content gives the bytes of a file in the settings, which the caller must not change.
func Content(file *value.File) ([]byte, error) {
	// It is in memory already, so there is nothing for a context to end.
	return file.Bytes(context.Background())
}

// Upload is a file that is sent under a name: a part of a form, or an attachment.
type Upload struct {
	// Name is empty if none was given.
	Name, Type string
	Data       []byte
}

// IsUpload reports whether a value is a file, or is meant as {file, name, type}.
func IsUpload(setting any) bool {
	_, isFile := setting.(*value.File)
	fields, _ := setting.(map[string]any)
	_, hasFile := fields["file"]
	return isFile || hasFile
}

// ReadUpload reads a file alone, or {file, name, type} where file is a file or text.
func ReadUpload(name string, setting any) (Upload, error) {
	if file, ok := setting.(*value.File); ok {
		setting = map[string]any{"file": file}
	} else if _, ok := setting.(map[string]any); !ok {
		return Upload{}, Mismatch(name, "a file or {file, name, type}", setting)
	}
	upload, err := readUpload(setting)
	if err != nil {
		return Upload{}, fmt.Errorf("%s: %w", name, err)
	}
	return upload, nil
}

func readUpload(setting any) (upload Upload, err error) {
	fields, err := Read(setting, "file", "name", "type")
	if err != nil {
		return upload, err
	}
	if upload.Name, err = fields.Text("name"); err != nil {
		return upload, err
	}
	if upload.Type, err = fields.Text("type"); err != nil {
		return upload, err
	}
	upload.Name, upload.Type = strings.TrimSpace(upload.Name), strings.TrimSpace(upload.Type)
	switch file := fields["file"].(type) {
	case *value.File:
		upload.Type = cmp.Or(upload.Type, file.Type)
		upload.Data, err = Content(file)
	case string:
		upload.Type, upload.Data = cmp.Or(upload.Type, TextType), []byte(file)
	default:
		return upload, Mismatch("file", "a file or text", file)
	}
	if strings.ContainsFunc(upload.Name+upload.Type, unicode.IsControl) {
		return upload, errors.New("its name or type holds a line break or another control character")
	}
	return upload, err
}

// TextOrJSON gives text as it is, and any other value as JSON.
func TextOrJSON(name string, setting any) ([]byte, error) {
	if text, isText := setting.(string); isText {
		return []byte(text), nil
	}
	return JSON(name, setting)
}
