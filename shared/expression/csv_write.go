package expression

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/reprise/reprise/shared/limits"
)

var (
	formulaStart   = regexp.MustCompile(`^(?:[\t\r]|[\s\p{Z}]*[-+=@－＋＝＠])`)
	negativeNumber = regexp.MustCompile(`^-[0-9]+(?:\.[0-9]+)?$`)
)

func toCSV(e *evaluation, name string, args []any) any {
	list := listOf(name, args[0])
	e.built(list)
	rows := make([]map[string]any, len(list))
	for i, element := range list {
		row, isObject := element.(map[string]any)
		if !isObject {
			panic(fmt.Errorf("toCSV needs a list of objects, but position %d has %s", i, describe(element)))
		}
		rows[i] = row
	}
	columns := e.columnsOf(rows, args[1:])
	if len(columns) == 0 {
		return ""
	}

	var out bytes.Buffer
	writer := csv.NewWriter(&out)
	writer.Comma = cmp.Or(separatorOf(name, args[min(2, len(args)):]), ',')
	cells := make([]string, len(columns))
	write := func(cell func(column string) any) {
		for i, column := range columns {
			cells[i] = e.cell(cell(column))
			e.reserve(len(cells[i])+len(`"",`), 1)
			e.spend(len(cells[i])*compareCost + callCost)
		}
		_ = writer.Write(cells) // A buffer never fails, and the separator is checked.
		writer.Flush()
		// The writer's own CRLF would also change the line breaks inside cells.
		out.Truncate(out.Len() - 1)
		out.WriteString("\r\n")
		if out.Len() > limits.OutputBytes {
			panic(errSize(limits.OutputBytes))
		}
	}
	write(func(column string) any { return column })
	for _, row := range rows {
		write(func(column string) any { return row[column] })
	}
	return out.String()
}

// columnsOf gives the columns that were named, or else every key of the rows.
func (e *evaluation) columnsOf(rows []map[string]any, args []any) (columns []string) {
	if len(args) == 0 {
		keys := map[string]any{}
		for _, row := range rows {
			e.spend(len(row) * fieldBytes)
			maps.Copy(keys, row)
		}
		return slices.Sorted(maps.Keys(keys))
	}
	for _, column := range listOf("toCSV's columns", e.built(args[0])) {
		columns = append(columns, textOf("a column's name", column))
	}
	if len(columns) == 0 {
		panic(errors.New("toCSV needs at least one column"))
	}
	return columns
}

// cell puts an apostrophe before text that a spreadsheet would run as a formula.
func (e *evaluation) cell(value any) string {
	if value == nil {
		return ""
	}
	text, isScalar := scalarText(value)
	if !isScalar {
		return e.encode(value, "").(string)
	}
	if !isNumber(value) && formulaStart.MatchString(text) && !negativeNumber.MatchString(text) {
		return "'" + text
	}
	return text
}
