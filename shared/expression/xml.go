package expression

import (
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/reprise/reprise/shared/limits"
)

var xmlDeclaration = regexp.MustCompile(`^\s*<\?xml\s[^>]*\bencoding\s*=\s*["']([\w.:-]+)`)

func xmlCharset(content []byte) string {
	if match := xmlDeclaration.FindSubmatch(content); match != nil {
		return string(match[1])
	}
	return ""
}

func fromXML(e *evaluation, name string, args []any) any {
	text := e.document(name, args[0], xmlCharset)
	e.reserve(len(text), 1)
	e.spend(len(text) * compareCost)
	reader := xmlReader{evaluation: e, decoder: xml.NewDecoder(strings.NewReader(text))}
	// The text is decoded already, whatever its declaration says.
	reader.decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	reader.decoder.Entity = xml.HTMLEntity
	return reader.root()
}

// xmlReader reads raw tokens, which keep a name's prefix as it was written.
type xmlReader struct {
	*evaluation
	decoder *xml.Decoder
}

func (r xmlReader) line() int {
	line, _ := r.decoder.InputPos()
	return line
}

func (r xmlReader) fault(format string, args ...any) error {
	return faultAt("fromXML", r.line(), format, args...)
}

// next gives nil at the end.
func (r xmlReader) next() xml.Token {
	token, err := r.decoder.RawToken()
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		panic(r.fault("%s", strings.ReplaceAll(syntax.Msg, "EOF", "end of the text")))
	} else if err != nil && !errors.Is(err, io.EOF) {
		panic(r.fault("%v", err))
	}
	return token
}

func xmlName(name xml.Name) string {
	if name.Space == "" {
		return name.Local
	}
	return name.Space + ":" + name.Local
}

func (r xmlReader) root() (document map[string]any) {
	for {
		line := r.line()
		switch token := r.next().(type) {
		case nil:
			if document == nil {
				panic(r.fault("there is no element"))
			}
			return document
		case xml.StartElement:
			if document != nil {
				panic(r.fault("there is a second root element"))
			}
			r.reserve(1, objectBytes)
			document = map[string]any{xmlName(token.Name): r.element(token, 1)}
		case xml.EndElement:
			panic(r.fault("</%s> closes nothing", xmlName(token.Name)))
		case xml.CharData:
			if text := string(token); isFilled(text) {
				panic(faultAt("fromXML", line+lineOf(text, strings.Index(text, strings.TrimSpace(text)))-1, "there is text outside the root element"))
			}
		}
	}
}

// element gives its text if it has neither attributes nor elements, and else an object.
func (r xmlReader) element(start xml.StartElement, depth int) any {
	if depth > limits.JSONDepth {
		panic(errDeep)
	}
	opened, fields := r.line(), r.attributes(start)
	var text strings.Builder
	for {
		switch token := r.next().(type) {
		case nil:
			panic(faultAt("fromXML", opened, "<%s> is never closed", xmlName(start.Name)))
		case xml.CharData:
			text.Write(token)
		case xml.StartElement:
			r.add(fields, xmlName(token.Name), r.element(token, depth+1))
		case xml.EndElement:
			if token.Name != start.Name {
				panic(r.fault("</%s> does not close the <%s> of line %d", xmlName(token.Name), xmlName(start.Name), opened))
			}
			content := strings.Trim(text.String(), " \t\n")
			if len(fields) == 0 {
				return content
			}
			if content != "" {
				fields["#text"] = content
			}
			r.reserve(1, max(objectBytes-len(fields)*fieldBytes, 0))
			return fields
		}
	}
}

func (r xmlReader) attributes(start xml.StartElement) map[string]any {
	r.reserve(len(start.Attr), fieldBytes)
	fields := map[string]any{}
	for _, attribute := range start.Attr {
		name := "@" + xmlName(attribute.Name)
		if fields[name] != nil {
			panic(r.fault("the attribute %s is given twice", name[1:]))
		}
		fields[name] = attribute.Value
	}
	return fields
}

// add makes a list of the elements that share a name.
func (r xmlReader) add(fields map[string]any, name string, element any) {
	r.reserve(1, fieldBytes)
	switch earlier := fields[name].(type) {
	case nil:
		fields[name] = element
	case []any:
		fields[name] = append(earlier, element)
	default:
		fields[name] = []any{earlier, element}
	}
}
