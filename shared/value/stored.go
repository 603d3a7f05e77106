package value

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/limits"
)

// A tree with a file or a secret is stored tagged: each of them is an object with one of these
// keys, and a key of the user's that could pass for one gets another `$` in front.
const (
	fileTag   = "$file"
	secretTag = "$secret"
)

// Encoded is a tree in its stored form.
type Encoded struct {
	// JSON is plain, unless Tagged is set.
	JSON   []byte
	Tagged bool
	// Files must be stored beside the text.
	Files []*File
	// twice is how much of the text is only there because its secrets are sealed.
	twice int
}

// Size is what the value counts toward a limit: its text and its files. A secret counts by the
// larger of what is shown and what is sealed.
func (e Encoded) Size() int {
	text, files := len(e.JSON)-e.twice, 0
	for _, file := range e.Files {
		files += file.Size
	}
	return max(text, files, text+files-limits.AroundFiles)
}

// Tree decodes the text again, with the files that it was made of.
func (e Encoded) Tree() (any, error) {
	if !e.Tagged {
		return jsonvalue.Decode(e.JSON)
	}
	return decode(e.JSON, func(name string, _ int) *File {
		return e.Files[slices.IndexFunc(e.Files, func(file *File) bool { return file.Name() == name })]
	})
}

// Encode gives a tree's stored form. Other leaves than files and secrets are written as encoding/json would.
func Encode(tree any) (encoded Encoded, err error) {
	if encoded.Tagged = Holds[*File](tree) || Holds[*Secret](tree); encoded.Tagged {
		if tree, err = encoded.tag(tree); err != nil {
			return encoded, err
		}
	}
	encoded.JSON, err = jsonvalue.Marshal(tree)
	return encoded, err
}

func (e *Encoded) tag(tree any) (_ any, err error) {
	switch node := tree.(type) {
	case nil, bool, string, json.Number, int:
		return tree, nil
	case []any:
		list := make([]any, len(node))
		for i := 0; i < len(node) && err == nil; i++ {
			list[i], err = e.tag(node[i])
		}
		return list, err
	case map[string]any:
		object := make(map[string]any, len(node))
		for key, field := range node {
			if looksLikeTag(key) {
				key = "$" + key
			}
			if object[key], err = e.tag(field); err != nil {
				return nil, err
			}
		}
		return object, nil
	case *File:
		e.Files = append(e.Files, node)
		return map[string]any{fileTag: node.Name(), "bytes": node.Size}, nil
	case *Secret:
		shownText, _ := node.Shown.(string)
		e.twice += base64.StdEncoding.EncodedLen(len(node.Sealed)) - len(node.Sealed) + min(len(shownText), len(node.Sealed))
		shown, err := e.tag(node.Shown)
		return map[string]any{secretTag: node.Sealed, "shown": shown}, err
	}
	text, err := jsonvalue.Marshal(tree)
	if err == nil {
		text, err = AsTagged(text)
	}
	return json.RawMessage(text), err
}

func looksLikeTag(key string) bool {
	name := strings.TrimLeft(key, "$")
	return name != key && (name == fileTag[1:] || name == secretTag[1:])
}

// AsTagged makes plain JSON text fit to be a part of a tagged one.
func AsTagged(plain []byte) ([]byte, error) {
	if !bytes.Contains(plain, []byte(fileTag)) && !bytes.Contains(plain, []byte(secretTag)) && !bytes.Contains(plain, []byte(`\u00`)) {
		return plain, nil
	}
	tree, err := jsonvalue.Decode(plain)
	if err == nil {
		tree, err = new(Encoded).tag(tree)
	}
	if err != nil {
		return nil, err
	}
	return jsonvalue.Marshal(tree)
}

// Decode reads a tagged text whose files are in a folder of blobs.
func Decode(tagged []byte, blobs Blobs, folder string) (any, error) {
	return decode(tagged, func(name string, size int) *File {
		mediaType, _ := TypeOf(name)
		return &File{Type: mediaType, Size: size, name: name, blobs: blobs, folder: folder}
	})
}

func decode(tagged []byte, find func(name string, size int) *File) (any, error) {
	tree, err := jsonvalue.Decode(tagged)
	if err != nil {
		return nil, err
	}
	return untag(tree, find)
}

func untag(tree any, find func(name string, size int) *File) (_ any, err error) {
	switch node := tree.(type) {
	case []any:
		for i := 0; i < len(node) && err == nil; i++ {
			node[i], err = untag(node[i], find)
		}
	case map[string]any:
		if name, isFile := node[fileTag].(string); isFile {
			size, err := strconv.Atoi(fmt.Sprint(node["bytes"]))
			return find(name, size), err
		}
		if sealed, isSecret := node[secretTag].(string); isSecret {
			secret := &Secret{}
			if secret.Sealed, err = base64.StdEncoding.DecodeString(sealed); err == nil {
				secret.Shown, err = untag(node["shown"], find)
			}
			return secret, err
		}
		object := make(map[string]any, len(node))
		for key, field := range node {
			if looksLikeTag(key) {
				key = key[1:]
			}
			if object[key], err = untag(field, find); err != nil {
				return nil, err
			}
		}
		return object, nil
	}
	return tree, err
}

// Bundle is a tree with the content of its files, for a place that has no blobs.
type Bundle struct {
	JSON   json.RawMessage   `json:"json"`
	Tagged bool              `json:"tagged,omitempty"`
	Files  map[string][]byte `json:"files,omitempty"`
}

// NewBundle reads the tree's files. An error is the store's, or a leaf's that is not JSON.
func NewBundle(ctx context.Context, tree any) (Bundle, error) {
	encoded, err := Encode(tree)
	bundle := Bundle{JSON: encoded.JSON, Tagged: encoded.Tagged, Files: map[string][]byte{}}
	for i := 0; i < len(encoded.Files) && err == nil; i++ {
		file := encoded.Files[i]
		bundle.Files[file.Name()], err = file.Bytes(ctx)
	}
	return bundle, err
}

// Tree gives the tree back, with its files in memory.
func (b Bundle) Tree() (any, error) {
	if !b.Tagged {
		return jsonvalue.Decode(b.JSON)
	}
	return decode(b.JSON, func(name string, _ int) *File {
		mediaType, _ := TypeOf(name)
		return NewFile(b.Files[name], mediaType)
	})
}
