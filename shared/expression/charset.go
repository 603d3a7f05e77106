package expression

import (
	"fmt"
	"mime"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// document gives the text of a string or a file, with no byte order mark and with \n at each line's end.
// declared, if not nil, finds the charset that a file names in its content.
func (e *evaluation) document(user string, source any, declared func(content []byte) string) string {
	text, isText := source.(string)
	if !isText {
		content := e.bytesOf(user, source)
		_, parameters, _ := mime.ParseMediaType(source.(*fileValue).Type)
		label := parameters["charset"]
		if label == "" && declared != nil && !utf8.Valid(content) {
			label = declared(content)
		}
		e.reserve(len(content), 1)
		text = decode(user, content, label)
	}
	e.spend(len(text) * compareCost)
	text = strings.TrimPrefix(text, "\uFEFF")
	if strings.Contains(text, "\r") {
		text = lineEnds.Replace(text)
	}
	if at := strings.IndexByte(text, 0); at >= 0 {
		panic(faultAt(user, lineOf(text, at), "this is not text; it may be a workbook, an archive, or UTF-16 with no byte order mark"))
	}
	return text
}

// decode goes by the byte order mark, else the label, else UTF-8 if that fits, else Windows-1252.
func decode(user string, content []byte, label string) string {
	encoding, name, certain := charset.DetermineEncoding(content, mime.FormatMediaType("text/plain", map[string]string{"charset": label}))
	// The library's guess rests on the first kilobyte alone.
	if (!certain || name == "utf-8") && utf8.Valid(content) {
		return string(content)
	}
	if !certain && label != "" {
		panic(fmt.Errorf("%s does not know the charset %q", user, label))
	}
	decoded, err := encoding.NewDecoder().Bytes(content)
	if err != nil {
		panic(fmt.Errorf("%s cannot read the file as %s: %w", user, name, err))
	}
	text := string(decoded)
	if at := strings.IndexRune(text, utf8.RuneError); at >= 0 && strings.IndexByte(text, 0) < 0 {
		panic(faultAt(user, lineOf(text, at), "the bytes are not valid in the charset %s", name))
	}
	return text
}

func lineOf(text string, offset int) int {
	return strings.Count(lineEnds.Replace(text[:offset]), "\n") + 1
}

func faultAt(user string, line int, format string, args ...any) error {
	return fmt.Errorf("%s, line %d: %s", user, line, fmt.Sprintf(format, args...))
}
