package httpaction

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"github.com/reprise/reprise/functions/actions/internal/nodetest"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/value"
)

type object = map[string]any

// sendWith posts with settings that JSON cannot hold.
func sendWith(t *testing.T, url string, settings object) (object, *action.Failure) {
	t.Helper()
	request := nodetest.Request(t, careful, url, `{"url": "$URL", "method": "POST"}`)
	for name, setting := range settings {
		request.Settings.(object)[name] = setting
	}
	output, failed := New(Config{}).Attempt(t.Context(), request)
	fields, _ := output.(object)
	return fields, failed
}

func wantFile(t *testing.T, got any, mediaType string, want []byte) {
	t.Helper()
	file, ok := got.(*value.File)
	if !ok {
		t.Fatalf("got %.40q, want a file", got)
	}
	if data, _ := file.Bytes(t.Context()); !bytes.Equal(data, want) || file.Type != mediaType {
		t.Errorf("got %s %.40q, want %s %.40q", file.Type, data, mediaType, want)
	}
}

func TestABodyThatDoesNotDecodeIsAFile(t *testing.T) {
	for mediaType, body := range map[string]string{
		"application/pdf": string(nodetest.EveryByte()), "text/csv": "Gr\xfc\xdfe", "application/json": "\"\xff\"",
		"text/plain; charset=us-ascii": "\xfc", "text/plain; charset=shift_jis": "\x82", "text/plain; charset=utf-16le": "a\x00b",
	} {
		output, failed := answered(t, Canned{Body: value.NewFile([]byte(body), mediaType)})
		if failed != nil {
			t.Fatal(failed)
		}
		wantFile(t, output.(object)["body"], mediaType, []byte(body))
	}
}

func TestReadFileKeepsAnyBody(t *testing.T) {
	for _, body := range []string{`{"a": 1}`, "Gr\xfc\xdfe", ""} {
		const mediaType = "application/json; charset=latin1"
		output, failed := answered(t, Canned{Body: value.NewFile([]byte(body), mediaType)}, func(r *action.Request) { r.Settings.(object)["read"] = "file" })
		if failed != nil {
			t.Fatal(failed)
		}
		wantFile(t, output.(object)["body"], mediaType, []byte(body))
	}
}

func TestAFileIsSentByteForByte(t *testing.T) {
	url := nodetest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", r.Header.Get("Content-Type"))
		_, _ = io.Copy(w, r.Body)
	})
	file := value.NewFile(nodetest.EveryByte(), "image/png")
	for want, headers := range map[string]object{"image/png": nil, "a/b": {"content-type": "a/b"}} {
		output, _ := sendWith(t, url, object{"body": file, "headers": headers})
		wantFile(t, output["body"], want, nodetest.EveryByte())
	}
	for name, setting := range (object{"body": []any{file}, "form": object{"a": file}, "query": object{"a": file}, "headers": object{"a": file}}) {
		_, failed := sendWith(t, url, object{name: setting})
		nodetest.WantFailure(t, failed, action.Failure{Category: failure.Expression, Refused: true, Message: "toBase64"})
	}
}

func TestMultipart(t *testing.T) {
	var parts, types []string
	url := nodetest.Serve(t, func(_ http.ResponseWriter, r *http.Request) {
		parts, types = nil, append(types, r.Header.Get("Content-Type"))
		reader, err := r.MultipartReader()
		for err == nil {
			part, end := reader.NextPart()
			if err = end; err == nil {
				data, _ := io.ReadAll(part)
				parts = append(parts, fmt.Sprintf("%s|%s|%s|%s", part.FormName(), part.FileName(), part.Header.Get("Content-Type"), data))
			}
		}
	})
	file := value.NewFile([]byte("\xff\r\n--"), "image/png")
	for range 2 {
		if _, failed := sendWith(t, url, object{"headers": object{"Content-Type": "multipart/form-data"}, "multipart": object{
			"a": file, "b": object{"file": "x,y", "name": `ü "1".csv`, "type": "text/csv"},
			"gone": nil, "meta": object{"n": 1}, `t"ag`: []any{"x", true},
		}}); failed != nil {
			t.Fatal(failed)
		}
	}
	want := []string{`meta||application/json|{"n":1}`, `t"ag|||x`, `t"ag|||true`, "a|a|image/png|\xff\r\n--", `b|ü "1".csv|text/csv|x,y`}
	if !slices.Equal(parts, want) || types[0] != types[1] {
		t.Errorf("got %q as %q", parts, types)
	}
	_, failed := sendWith(t, url, object{"multipart": object{"a": object{"file": file, "name": "a\nb"}}})
	nodetest.WantFailure(t, failed, action.Failure{Category: failure.BadRequest, Refused: true, Message: "multipart.a: its name"})
}

func TestALargeFileIsHeldOnce(t *testing.T) {
	large := bytes.Repeat([]byte{0xff}, limits.OutputBytes-1024)
	url := nodetest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		if received, _ := io.Copy(io.Discard, r.Body); received == 0 {
			w.Header().Set("Content-Type", value.UnknownType)
			w.Header().Set("Content-Length", strconv.Itoa(len(large)))
			_, _ = w.Write(large)
		}
	})
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	fetched, _ := sendWith(t, url, nil)
	for _, settings := range []object{{"body": fetched["body"]}, {"multipart": object{"doc": fetched["body"]}}} {
		if _, failed := sendWith(t, url, settings); failed != nil {
			t.Fatal(failed)
		}
	}
	runtime.ReadMemStats(&after)
	wantFile(t, fetched["body"], value.UnknownType, large)
	if copies := float64(after.TotalAlloc-before.TotalAlloc) / float64(len(large)); copies > 1.5 {
		t.Errorf("fetching it and sending it twice allocated %.1f times its size", copies)
	}
}
