package httpaction

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/functions/actions/internal/settings"
)

// encodeForm writes a form or a query, with brackets for what is nested: lines[0][sku]=a.
func encodeForm(setting string, fields any) (string, error) {
	object, ok := fields.(map[string]any)
	if !ok && fields != nil {
		return "", settings.Mismatch(setting, "an object", fields)
	}
	w := formWriter{setting: setting}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		if err := w.write(name, object[name]); err != nil {
			return "", err
		}
	}
	return strings.Join(w.pairs, "&"), nil
}

// formWriter keeps a list's order, where url.Values would sort [10] before [2].
type formWriter struct {
	setting string
	pairs   []string
}

func (w *formWriter) write(name string, field any) error {
	switch field := field.(type) {
	case nil:
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(field)) {
			// Some services want a list's name to end in [], which belongs outside the key's brackets.
			bare := strings.TrimSuffix(key, "[]")
			if err := w.write(name+"["+bare+"]"+key[len(bare):], field[key]); err != nil {
				return err
			}
		}
	case []any:
		numbered := slices.ContainsFunc(field, isNested)
		for i, element := range field {
			elementName := name
			if numbered {
				elementName = strings.TrimSuffix(name, "[]") + "[" + strconv.Itoa(i) + "]"
			}
			if err := w.write(elementName, element); err != nil {
				return err
			}
		}
	default:
		text, ok := settings.Scalar(field)
		if !ok {
			return settings.Mismatch(w.setting+"."+name, "text", field)
		}
		w.pairs = append(w.pairs, url.QueryEscape(name)+"="+url.QueryEscape(text))
	}
	return nil
}

func isNested(field any) bool {
	switch field.(type) {
	case map[string]any, []any:
		return true
	}
	return false
}
