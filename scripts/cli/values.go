package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/reprise/reprise/shared/duration"
	"github.com/reprise/reprise/shared/jsonvalue"
)

// readJSON reads a flag's JSON, @FILE or @- for stdin, of at most limit bytes in UTF-8.
func readJSON(flag, value string, stdin io.Reader, limit int64) (json.RawMessage, error) {
	var source io.Reader = strings.NewReader(value)
	path, fromFile := strings.CutPrefix(value, "@")
	if fromFile {
		flag, source = flag+" "+value, stdin
	}
	if fromFile && path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, usage("%s: %w", flag, err)
		}
		defer func() { _ = file.Close() }()
		source = file
	}
	// Windows tools write a byte order mark, and PowerShell writes UTF-16.
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(source, unicode.BOMOverride(transform.Nop)), limit+1))
	switch {
	case err != nil:
		return nil, usage("%s: %w", flag, err)
	case int64(len(text)) > limit:
		return nil, usage("%s is larger than the limit of %d MiB", flag, limit>>20)
	case len(bytes.TrimSpace(text)) == 0:
		return nil, usage("%s is empty, and must be JSON", flag)
	case !utf8.Valid(text):
		return nil, usage("%s is not JSON: it is encoded neither as UTF-8, nor as UTF-16 with a byte order mark", flag)
	case jsonvalue.CheckDepth(text) != nil:
		return nil, usage("%s: %w", flag, jsonvalue.ErrTooDeep)
	}
	if fault, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage))); ok {
		before := text[:max(fault.Offset-1, 0)]
		line, column := bytes.Count(before, []byte("\n"))+1, utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:])+1
		advice := ""
		if !fromFile && !strings.Contains(value, `"`) {
			advice = ". For a file write @FILE, and put JSON in single quotes"
		}
		return nil, usage("%s is not JSON: %w, at line %d, column %d%s", flag, fault, line, column, advice)
	}
	return text, nil
}

// moment reads a time, a date, or a duration before now. Empty stays empty.
func moment(flag, value string, now time.Time) (string, error) {
	if value == "" {
		return "", nil
	}
	if at, err := parseFrom(value); err == nil {
		return at.UTC().Format(time.RFC3339Nano), nil
	}
	if ago, err := duration.Parse(value); err == nil {
		return now.Add(-ago).UTC().Format(time.RFC3339Nano), nil
	}
	return "", usage("%s must be a time such as 2027-01-08T06:00:00Z, a date, or how long ago, such as 2h; it is %q", flag, value)
}

// moments rewrites --since and --until as the API takes them.
func moments(since, until *string, now time.Time) (err error) {
	if *since, err = moment("--since", *since, now); err == nil {
		*until, err = moment("--until", *until, now)
	}
	return err
}
