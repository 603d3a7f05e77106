package ledger

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/reprise/reprise/shared/ledger/table"
)

const (
	// searchedBytes bounds the large inputs that one page reads. Each counts as fetchBytes at least, being a call to S3.
	searchedBytes = 32 << 20
	fetchBytes    = 256 << 10
)

// search looks for a text in runs. With no text, it finds all.
type search struct {
	text []byte
	read int
}

func newSearch(text string) *search { return &search{text: fold([]byte(text))} }

func (s *search) spent() bool { return s.read >= searchedBytes }

func (s *search) in(text []byte) bool { return bytes.Contains(fold(text), s.text) }

// fold gives each letter one case. Going by the upper one first joins those with two lower ones, as σ and ς.
func fold(text []byte) []byte {
	folded := make([]byte, len(text))
	for i, c := range text {
		if c >= utf8.RuneSelf {
			return append(folded[:i], bytes.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, text[i:])...)
		}
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		folded[i] = c
	}
	return folded
}

// mayFind spares decoding most rows: those that hold all of their run, with no escape, and lack the text.
func (s *search) mayFind(row []byte) bool {
	if len(s.text) == 0 || row[1] != markJSON || bytes.IndexByte(row, '\\') >= 0 {
		return true
	}
	return s.in(row) || bytes.Contains(row, []byte(`{"blob"`))
}

func (s *search) finds(ctx context.Context, l *Ledger, run *Run) (bool, error) {
	if len(s.text) == 0 {
		return true, nil
	}
	texts := append(slices.Collect(maps.Values(run.Labels)), run.ID)
	for _, execution := range run.Executions {
		if cause := execution.Error; cause != nil {
			texts = append(texts, cause.Step, string(cause.Category), cause.Message)
		}
	}
	if slices.ContainsFunc(texts, func(text string) bool { return s.in([]byte(text)) }) {
		return true, nil
	}
	if run.Input.Blob != "" {
		s.read += max(run.Input.Size(), fetchBytes)
	}
	input, err := l.Show(ctx, run.Input, "") // With its secrets masked, so that nobody can guess at them.
	if errors.Is(err, table.ErrNoBlob) {     // The run is being deleted.
		return false, nil
	}
	return err == nil && s.inJSON(input), err
}

// inJSON also finds the text where the sender has written it with escapes.
func (s *search) inJSON(text []byte) bool {
	if found := s.in(text); found || bytes.IndexByte(text, '\\') < 0 {
		return found
	}
	for decoder := jsontext.NewDecoder(bytes.NewBuffer(text), asJSON); ; {
		token, err := decoder.ReadToken()
		if err != nil || token.Kind() == '"' && s.in([]byte(token.String())) {
			return err == nil
		}
	}
}
