package value_test

import (
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/reprise/reprise/shared/value"
)

var keys = []string{"a", "file", "$", "$file", "$$file", "$$$file", "$secret", "$$secret", "$files", "shown", "bytes", "é"}

// grow makes a tree whose keys and texts look like tags. It has files and secrets only if special is set.
func grow(random *rand.Rand, depth int, special bool) any {
	switch kind := random.IntN(8); {
	case kind < 3 && depth > 0:
		object := map[string]any{}
		for range random.IntN(4) {
			object[keys[random.IntN(len(keys))]] = grow(random, depth-1, special)
		}
		return object
	case kind == 3 && depth > 0:
		return []any{grow(random, depth-1, special), grow(random, depth-1, special)}
	case kind == 4 && special:
		return value.NewFile([]byte{0xff, byte(random.IntN(3))}, "image/png")
	case kind == 5 && special:
		return &value.Secret{Shown: grow(random, depth-1, false), Sealed: []byte{byte(random.IntN(256))}}
	}
	return []any{nil, true, json.Number("1.10"), "$file", "AAAA"}[random.IntN(5)]
}

// content puts each file's type and bytes in its place, so that trees can be compared.
func content(t *testing.T, tree any) any {
	t.Helper()
	plain, _, err := value.Replace(tree, func(leaf any) (any, bool, error) {
		file, isFile := leaf.(*value.File)
		if !isFile {
			return nil, false, nil
		}
		data, err := file.Bytes(t.Context())
		return [3]any{file.Type, file.Size, string(data)}, true, err
	})
	if err != nil {
		t.Fatal(err)
	}
	return plain
}

type blobs map[string][]byte

func (b blobs) GetBlob(_ context.Context, name string) ([]byte, error) { return b[name], nil }

func TestEveryTreeComesBackAsItWasStored(t *testing.T) {
	for seed := range uint64(3000) {
		tree := grow(rand.New(rand.NewPCG(seed, 0)), 4, true)
		same := func(way string, got any, err error) {
			if err != nil || !reflect.DeepEqual(content(t, got), content(t, tree)) {
				t.Fatalf("seed %d, %s: got %v, %v; want %v", seed, way, got, err, tree)
			}
		}
		encoded, err := value.Encode(tree)
		same("encoded", tree, err)
		got, err := encoded.Tree()
		same("in memory", got, err)

		bundle, err := value.NewBundle(t.Context(), tree)
		same("bundled", tree, err)
		got, err = bundle.Tree()
		same("from a bundle", got, err)

		if encoded.Tagged {
			store := blobs{}
			for name, data := range bundle.Files {
				store[value.BlobOf("folder", name)] = data
			}
			got, err = value.Decode(encoded.JSON, store, "folder")
			same("from a store", got, err)
		}
	}
}

func TestPlainTextNeverPosesAsAFileOrASecret(t *testing.T) {
	for seed := range uint64(3000) {
		tree := grow(rand.New(rand.NewPCG(seed, 1)), 4, false)
		plain, err := value.Encode(tree)
		if err != nil || plain.Tagged {
			t.Fatalf("seed %d: plain data is stored as %+v, %v", seed, plain, err)
		}
		for _, text := range []string{string(plain.JSON), strings.ReplaceAll(string(plain.JSON), "$", `\u0024`)} {
			beside, err := value.Encode([]any{json.RawMessage(text), &value.Secret{}})
			if err != nil {
				t.Fatal(err)
			}
			if got, err := beside.Tree(); err != nil || !reflect.DeepEqual(got.([]any)[0], tree) {
				t.Fatalf("seed %d: %s came back as %v, %v", seed, text, got, err)
			}
		}
	}
}

func TestWhatIsNotSealedOrStoredCannotBeWrittenAsJSON(t *testing.T) {
	if _, err := json.Marshal([]any{value.NewFile(nil, "")}); !errors.Is(err, value.ErrFileInJSON) {
		t.Errorf("a file gave %v", err)
	}
	if encoded, err := value.Encode([]any{value.Private{Value: "hunter22"}}); err == nil {
		t.Errorf("a private value was stored as %s", encoded.JSON)
	}
}

func TestFilesCountTowardAValuesSize(t *testing.T) {
	encoded, err := value.Encode([]any{value.NewFile(make([]byte, 5000), ""), value.NewFile(make([]byte, 3000), "")})
	if err != nil || encoded.Size() != 8000 {
		t.Errorf("the size is %d, %v", encoded.Size(), err)
	}
}
