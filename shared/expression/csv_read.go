package expression

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// separatorLine is how Excel is told the separator, in a file's first line.
var separatorLine = regexp.MustCompile(`^"?sep=([^"\n])"?\n`)

// separatorOf reads the options of fromCSV and toCSV, which are empty or hold one object. It gives 0 for none.
func separatorOf(user string, options []any) (separator rune) {
	if len(options) == 0 {
		return 0
	}
	for name, option := range objectOf(user, options[0]) {
		if name != "separator" {
			panic(fmt.Errorf(`the only option of %s is separator, as in {separator: ";"}`, user))
		}
		text := textOf("separator", option)
		if separator, _ = utf8.DecodeRuneInString(text); utf8.RuneCountInString(text) != 1 || strings.ContainsAny(text, "\"\r\n\x00\uFFFD") {
			panic(errors.New("separator must be one character, and not a quote or a line break"))
		}
	}
	return separator
}

func fromCSV(e *evaluation, name string, args []any) any {
	text, separator := e.document(name, args[0], nil), separatorOf(name, args[1:])
	if line := separatorLine.FindStringSubmatch(text); line != nil {
		text = text[len(line[0])-1:] // The empty line keeps the count.
		if separator == 0 {
			separator, _ = utf8.DecodeRuneInString(line[1])
		}
	}
	if separator == 0 {
		separator = headerSeparator(text)
	}
	e.reserve(len(text), 1)
	e.spend(len(text) * compareCost)
	table, rows := newTable(text, separator), []any{}
	if err := table.readHeader(); err != nil && !errors.Is(err, io.EOF) {
		panic(err)
	}
	for {
		row, err := table.readRow()
		if errors.Is(err, io.EOF) {
			return rows
		} else if err != nil {
			panic(err)
		}
		e.reserve(1, elementBytes)
		rows = append(rows, e.built(row))
	}
}

// headerSeparator picks the one of the spreadsheets' separators that gives the header the most columns.
func headerSeparator(text string) rune {
	best, most, tied := ',', 1, false
	for _, separator := range ",;\t" {
		table := newTable(text, separator)
		table.reader.TrimLeadingSpace = separator != '\t'
		if cells, _ := table.next(); len(cells) > most {
			best, most, tied = separator, len(cells), false
		} else if len(cells) == most && most > 1 {
			tied = true
		}
	}
	if tied {
		panic(errors.New(`fromCSV cannot tell the separator from the header row: name it, as in {separator: ";"}`))
	}
	return best
}

// table reads the rows of a CSV text by its header row.
type table struct {
	reader *csv.Reader
	// columns has "" for one that has no name, and ends at the last that has one.
	columns    []string
	headerLine int
}

// spacedHeader matches a file that was typed with a space after each separator.
var spacedHeader = regexp.MustCompile(`^\n*[^,;\n]+(?:[,;] +[^,;\n]+)+\n`)

func newTable(text string, separator rune) *table {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = separator, -1, true
	reader.TrimLeadingSpace = (separator == ',' || separator == ';') && spacedHeader.MatchString(text)
	return &table{reader: reader}
}

func isFilled(cell string) bool { return !isBlank(cell) }

// next gives the cells of the next row that is not blank.
func (t *table) next() ([]string, error) {
	for {
		cells, err := t.reader.Read()
		if fault, ok := errors.AsType[*csv.ParseError](err); ok && errors.Is(err, csv.ErrQuote) {
			return nil, faultAt("fromCSV", fault.StartLine, "a quoted cell is not closed, or has a quote in it that is not doubled")
		} else if ok {
			return nil, faultAt("fromCSV", fault.Line, "a cell with a quote in it must be in quotes, with that quote doubled")
		}
		if err != nil || slices.ContainsFunc(cells, isFilled) {
			return cells, err
		}
	}
}

func (t *table) line() int {
	line, _ := t.reader.FieldPos(0)
	return line
}

func (t *table) readHeader() error {
	cells, err := t.next()
	if err != nil {
		return err
	}
	t.headerLine = t.line()
	positions := map[string]int{}
	for i, cell := range cells {
		name := strings.TrimSpace(cell)
		if first, taken := positions[name]; taken && name != "" {
			return faultAt("fromCSV", t.headerLine, "the header gives columns %d and %d the same name", first+1, i+1)
		}
		positions[name], t.columns = i, append(t.columns, name)
	}
	for t.columns[len(t.columns)-1] == "" {
		t.columns = t.columns[:len(t.columns)-1]
	}
	return nil
}

func (t *table) readRow() (map[string]any, error) {
	cells, err := t.next()
	if err != nil {
		return nil, err
	}
	if len(cells) < len(t.columns) {
		return nil, faultAt("fromCSV", t.line(), "the row ends after column %d, but the header in line %d has %d", len(cells), t.headerLine, len(t.columns))
	}
	row := make(map[string]any, len(t.columns))
	for i, cell := range cells {
		switch {
		case i < len(t.columns) && t.columns[i] != "":
			row[t.columns[i]] = cell
		case i == 0 && isFilled(cell):
			row[""] = cell // Tables often leave the column of their rows' labels unnamed.
		case isFilled(cell):
			return nil, faultAt("fromCSV", t.line(), "column %d has a value, but no name in the header, which is line %d; "+
				"look for a title above the header, a separator in a cell without quotes, or another separator", i+1, t.headerLine)
		}
	}
	return row, nil
}
