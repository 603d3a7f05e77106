package flowtest

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/reprise/reprise/scripts/internal/client"
	"github.com/reprise/reprise/shared/value"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

// The keys of the maps that stand for a file. The last is only for expectations.
const (
	readKey   = "$read"
	base64Key = "$base64"
	sha256Key = "$sha256"
)

// file gives the file that a node stands for, or nil.
func (r *reader) file(n *yamldoc.Node) *value.File {
	key := readKey
	if n.Get(key) == nil {
		key = base64Key
	}
	source := n.Get(key)
	if source == nil {
		return nil
	}
	r.keys(n, "a file", key, "type")
	data, err := r.content(key, r.text(source, `"`+key+`"`))
	if err != nil {
		r.Errorf(source.Position, "%s: %v", key, err)
	}
	return value.NewFile(data, r.text(n.Get("type"), `"type"`))
}

func (r *reader) content(key, text string) ([]byte, error) {
	if key == base64Key {
		// YAML folds a long text's lines into spaces.
		return base64.StdEncoding.DecodeString(strings.Join(strings.Fields(text), ""))
	}
	if data, isUnsaved := r.unsaved[text]; isUnsaved {
		return data, nil
	}
	if !filepath.IsAbs(text) {
		text = filepath.Join(filepath.Dir(r.File), text)
	}
	return os.ReadFile(text)
}

// withFiles gives a node's value, with its files as leaves.
func (r *reader) withFiles(n *yamldoc.Node) any {
	if file := r.file(n); file != nil {
		return file
	}
	switch {
	case n != nil && n.Kind == yamldoc.List:
		items := make([]any, len(n.Items))
		for i, item := range n.Items {
			items[i] = r.withFiles(item)
		}
		return items
	case n != nil && n.Kind == yamldoc.Map:
		fields := map[string]any{}
		for _, entry := range n.Entries {
			fields[entry.Key.Text] = r.withFiles(entry.Value)
		}
		return fields
	}
	return n.Value()
}

var sha256InHex = regexp.MustCompile(`^[0-9a-fA-F]{64}$`)

// withDigests gives a copy of an expectation that names each file by its SHA-256. It must be a
// copy, since a mock may share a node with it through a YAML alias.
func (r *reader) withDigests(n *yamldoc.Node) *yamldoc.Node {
	if n == nil {
		return nil
	}
	if sum := n.Get(sha256Key); sum != nil {
		if r.keys(n, "a file", sha256Key, "type"); !sha256InHex.MatchString(sum.Text) {
			r.Expected(sum, `"`+sha256Key+`"`, "64 hex digits")
		}
		return n
	}
	copied := *n
	copied.Items, copied.Entries = nil, nil
	for _, item := range n.Items {
		copied.Items = append(copied.Items, r.withDigests(item))
	}
	file := r.file(n)
	for _, entry := range n.Entries {
		if file != nil && entry.Key.Text != "type" {
			data, _ := file.Bytes(context.Background()) // It is in memory.
			entry.Key = &yamldoc.Node{Position: entry.Key.Position, Kind: yamldoc.String, Text: sha256Key}
			entry.Value = &yamldoc.Node{Position: entry.Value.Position, Kind: yamldoc.String, Text: digest(data)}
		}
		entry.Value = r.withDigests(entry.Value)
		copied.Entries = append(copied.Entries, entry)
	}
	return &copied
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func (m *matcher) file(want *yamldoc.Node, subject string, got any) {
	file, isFile := client.FileOf(got)
	switch sum := want.Get(sha256Key).Text; {
	case !isFile:
		m.add(want.Position, subject, "(a file)", string(encode(got)))
	case !value.Named(file.Name, sum):
		m.add(want.Position, subject, "(a file with the SHA-256 "+sum+")", fmt.Sprintf("(%d other bytes, of %s)", file.Bytes, file.Type))
	default:
		m.match(want.Get("type"), subject+".type", file.Type, exactly)
	}
}

// settings gives what a request was made from, with its files as the API would show them.
func (s sent) settings() any {
	shown, _, _ := value.Replace(s.request.Settings, func(leaf any) (any, bool, error) {
		file, isFile := leaf.(*value.File)
		if !isFile {
			return nil, false, nil
		}
		return client.File{Run: s.request.Run, Name: file.Name(), Type: file.Type, Bytes: int64(file.Size)}.Shown(), true, nil
	})
	return treeOf(shown)
}
