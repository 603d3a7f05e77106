package expression

import (
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/reprise/reprise/shared/value"
)

func saved(t *testing.T, text string, charset encoding.Encoding, mediaType string) *value.File {
	t.Helper()
	content, err := charset.NewEncoder().Bytes([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return value.NewFile(content, mediaType)
}

// savings gives a text in the ways that programs save it.
func savings(t *testing.T, text string) map[string]any {
	t.Helper()
	return map[string]any{
		"text":             text,
		"text with a mark": "\uFEFF" + text,
		"CRLF":             strings.ReplaceAll(text, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(text, "\n", "\r"),
		"no last line end": strings.TrimSuffix(text, "\n"),
		"UTF-8, late":      saved(t, strings.Repeat("\n", 2000)+text, unicode.UTF8, ""),
		"UTF-8, marked":    saved(t, text, unicode.UTF8BOM, "text/plain; charset=iso-8859-1"),
		"UTF-16LE":         saved(t, text, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), ""),
		"UTF-16BE":         saved(t, text, unicode.UTF16(unicode.BigEndian, unicode.UseBOM), ""),
		"Windows-1252":     saved(t, text, charmap.Windows1252, "text/plain"),
		"declared":         saved(t, text, charmap.ISO8859_15, "text/plain; charset=ISO-8859-15"),
	}
}

func TestCSVAsPeopleSaveIt(t *testing.T) {
	sources := savings(t, "zip,name\n01234,\"Zoë, \"\"€\"\"\nLee\"\n7,\n")
	const cell = "\"Zoë, \"\"€\"\"\nLee\""
	sources["blank rows"] = "\n,\nzip,name\n\n01234," + cell + "\n , \n7,\n,\n"
	sources["empty columns"] = ",zip,,name,\n,01234,," + cell + ",,\n,7,,\n"
	sources["semicolons"] = "zip;name\n01234;" + cell + "\n7;\n"
	sources["tabs"] = "zip\tname\n01234\t" + cell + "\n7\t\n"
	sources["sep line"] = "sep=|\nzip|name\n01234|" + cell + "\n7|\n"
	sources["spaces"] = "zip, name\n01234, " + cell + "\n7, \n"
	for name, source := range sources {
		t.Run(name, func(t *testing.T) {
			wantValues(t, Env{"x": source}, [][2]string{{`fromCSV(x)`, `[{"name":"Zoë, \"€\"\nLee","zip":"01234"},{"name":"","zip":"7"}]`}})
		})
	}
	wantValues(t, nil, [][2]string{
		{`[fromCSV(""), fromCSV("a,b\n"), fromCSV("a|b,c\n1|2", {separator: "|"}), fromCSV(",a\n0, x")]`, `[[],[],[{"a":"1","b,c":"2"}],[{"":"0","a":" x"}]]`},
	})
}

func TestBrokenCSVNamesItsLine(t *testing.T) {
	wantCauses(t, Env{
		"mislabelled": saved(t, "a\nb\né", charmap.Windows1252, "text/csv; charset=utf-8"),
		"unknown":     saved(t, "a\né", charmap.CodePage850, "text/csv; charset=cp850"),
		"workbook":    value.NewFile([]byte("PK\x03\x04\x14\x00\xff"), ""),
	}, map[string]string{
		`fromCSV("a,b\r1,2\r\r3")`:        "line 4: the row ends after column 1",
		`fromCSV("a,b\n1,2,3")`:           "line 2: column 3 has a value, but no name",
		`fromCSV("Report,,\na,b,c")`:      "look for a title",
		`fromCSV("a,b\n1,\"2\n3,4\n5,6")`: "line 2: a quoted cell is not closed",
		`fromCSV("a,b\n1,5\" pipe")`:      "line 2: a cell with a quote",
		`fromCSV("\na,b,a\n1,2,3")`:       "line 2: the header gives columns 1 and 3 the same name",
		`fromCSV("a;b, c\nx;1,5")`:        "cannot tell the separator",
		`fromCSV(mislabelled)`:            "line 3: the bytes are not valid in the charset utf-8",
		`fromCSV(unknown)`:                `does not know the charset "cp850"`,
		`fromCSV(workbook)`:               "line 1: this is not text",
		`fromCSV("a", {delimiter: ";"})`:  "the only option",
		`fromCSV("a", {separator: ";;"})`: "one character",
	})
}

func TestToCSV(t *testing.T) {
	wantValues(t, nil, [][2]string{
		{`toCSV([{a: 1.50, b: "x,\"y\"\nz", c: 1}, {a: nil}, {a: true, b: [1]}], ["b", "a"])`, `"b,a\r\n\"x,\"\"y\"\"\nz\",1.50\r\n,\r\n[1],true\r\n"`},
		{`[toCSV([{b: 1}, {a: 2}]), toCSV([]), toCSV([], ["a", "b"], {separator: ";"})]`, `["a,b\r\n,1\r\n2,\r\n","","a;b\r\n"]`},
		{
			`map(["=1+1", "+1", "-1+2", "@A1", " =1", "\tx", -5, "-5.00", "a=b"], ({"=k": #})) | toCSV() | split("\r\n")`,
			`["'=k","'=1+1","'+1","'-1+2","'@A1","' =1","'\tx","-5","-5.00","a=b",""]`,
		},
	})
	wantCauses(t, nil, map[string]string{
		`toCSV([{a: file("AA")}])`: "toBase64", `toCSV([{}, [1]])`: "position 1 has a list", `toCSV([], [])`: "at least one column", `toCSV([], [1])`: "needs a string",
	})
}

func TestXMLAsPeopleSaveIt(t *testing.T) {
	const body = "<!-- c -->\n<s:o xmlns:s=\"u\" id=\"07\">\n <l k=\"a\">Zoë &amp; €</l>\n <e/>\n <l><![CDATA[<b>]]></l>\n <l>\n  x\ny\n </l>\n</s:o>\n"
	sources := savings(t, body)
	sources["declared inside"] = saved(t, `<?xml version="1.0" encoding='ISO-8859-15'?>`+body, charmap.ISO8859_15, "application/xml")
	sources["decoded already"] = `<?xml version="1.0" encoding="UTF-16"?><!DOCTYPE o>` + body
	for name, source := range sources {
		t.Run(name, func(t *testing.T) {
			wantValues(t, Env{"x": source}, [][2]string{
				{`fromXML(x)`, `{"s:o":{"@id":"07","@xmlns:s":"u","e":"","l":[{"#text":"Zoë & €","@k":"a"},"<b>","x\ny"]}}`},
			})
		})
	}
}

func TestBrokenXMLNamesItsLine(t *testing.T) {
	wantCauses(t, nil, map[string]string{
		`fromXML("<a>\r<b>\r</a>")`:      "line 3: </a> does not close the <b> of line 2",
		`fromXML("<a>\n<b>\nx")`:         "line 2: <b> is never closed",
		`fromXML("<a>\nR & D</a>")`:      "line 2: invalid character entity",
		`fromXML("<a/>\n<a/>")`:          "line 2: there is a second root",
		`fromXML("<a/>\n\nx\n")`:         "line 3: there is text outside",
		`fromXML("<a k='1' k='2'/>")`:    "line 1: the attribute k is given twice",
		`fromXML("")`:                    "there is no element",
		`fromXML("<a>\n<b k=")`:          "line 2: unexpected end of the text",
		`fromXML("<a>&undeclared;</a>")`: "invalid character entity",
	})
}

func TestFiles(t *testing.T) {
	env := Env{"f": value.NewFile([]byte{0xff, 0}, "image/png")}
	wantValues(t, env, [][2]string{
		{`[f.type, f.bytes, type(f), toBase64(f), file("/wA=", "image/png") == f, fromBase64("_wA").bytes]`, `["image/png",2,"file","/wA=",true,2]`},
		{`fromJSON(file(toBase64("\uFEFF[1.50]")))`, `[1.50]`},
	})
	wantCauses(t, env, map[string]string{
		`"a" + f`: "toBase64", `toJSON({a: f})`: "toBase64", `string(f)`: "toBase64", `join([f])`: "toBase64", `upper(f)`: "toBase64",
		`file("!")`: "not given base64", `file("AA", "png")`: "needs a type",
	})
}

func TestHashes(t *testing.T) {
	// The digests are those of FIPS 180-2 and RFC 4231.
	wantValues(t, nil, [][2]string{
		{`sha256("abc")`, `"ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"`},
		{`sha256(file("YWJj"), "base64")`, `"ungWv48Bz+pBQUDeXa4iI7ADYaOWF3qctBD/YfIAFa0="`},
		{`hmac("Jefe", "what do ya want for nothing?")`, `"5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843"`},
		{`[hmac(file("YWJj"), "x", "hex") == hmac("abc", "x"), sha256(12) == sha256("12")]`, `[true,true]`},
	})
	wantCauses(t, nil, map[string]string{`hmac("k", {a: 1})`: "send that same text", `sha256("a", "b64")`: `"hex" or "base64"`, `hmac(nil, "a")`: "not null"})
}

func TestUUIDsDifferUnlessSeededAlike(t *testing.T) {
	version4 := regexp.MustCompile(`^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$`)
	template, seen := parse(t, `${{ uuid() }} ${{ join(map(1..2, uuid()), " ") }}`), map[string]bool{}
	for _, seed := range []string{"", "", "a", "b", "a"} {
		text, _ := template.Eval(nil, Options{Seed: seed})
		for id := range strings.FieldsSeq(text.(string)) {
			if seen[id] = true; !version4.MatchString(id) {
				t.Errorf("got %s", id)
			}
		}
	}
	if len(seen) != 4*3 {
		t.Errorf("got %d different ids", len(seen))
	}
}

func TestVolatile(t *testing.T) {
	for text, want := range map[string]bool{`${{ 1 }} ${{ uuid() }} ${{ 2 }}`: true, `${{ map([1], now().Unix()) }}`: true, `${{ date(input.now) }}`: false} {
		if got := parse(t, text).Refs().Volatile; got != want {
			t.Errorf("%s gave %v", text, got)
		}
	}
}

func TestDurations(t *testing.T) {
	wantValues(t, nil, [][2]string{
		{`map(["7d", "1d 12h", "90", 1.5, "-1d", "-1h", "5us"], duration(#))`, `["168h0m0s","36h0m0s","1m30s","1.5s","-24h0m0s","-1h0m0s","5µs"]`},
	})
	wantCauses(t, nil, map[string]string{`duration("soon")`: "not a duration", `duration(1e30)`: "too long"})
}
