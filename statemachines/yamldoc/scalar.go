package yamldoc

import (
	"cmp"
	"encoding/json"
	"math/big"
	"regexp"
	"strings"

	"github.com/reprise/reprise/shared/jsonvalue"
)

// The numbers of YAML 1.2's core schema. The library's own reading is that of YAML 1.1, and rounds.
var (
	decimal   = regexp.MustCompile(`^([-+]?)(?:([0-9]+)(\.[0-9]*)?|(\.[0-9]+))([eE][-+]?[0-9]+)?$`)
	otherBase = regexp.MustCompile(`^0(?:o[0-7]{1,1000}|x[0-9a-fA-F]{1,1000})$`)
	notFinite = regexp.MustCompile(`^(?:[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$`)
)

// spelledAsCode matches the likes of postcodes and phone numbers, which would lose their first
// characters as numbers.
var spelledAsCode = regexp.MustCompile(`^(?:0[0-9]|\+[0-9]{7,}$)`)

// plain reads a scalar that has no quotes.
func (b *treeBuilder) plain(at Position, text string) *Node {
	if spelledAsCode.MatchString(text) {
		return &Node{Position: at, Kind: String, Text: text, size: len(text)}
	}
	return b.typed(at, text)
}

// typed reads a scalar by YAML's rules alone.
func (b *treeBuilder) typed(at Position, text string) *Node {
	node := &Node{Position: at, Kind: String, Text: text, size: len(text)}
	switch text {
	case "", "~", "null", "Null", "NULL":
		node.Kind = Null
	case "true", "True", "TRUE", "false", "False", "FALSE":
		node.Kind = Bool
	default:
		number, ok := jsonNumber(text)
		if ok && !jsonvalue.InRange(number) || notFinite.MatchString(text) {
			node.Kind = Invalid
			b.Errorf(at, "%s is out of range as a number; if it is text, put it in quotes", Shorten(text))
		} else if ok {
			node.Kind, node.number = Number, number
		}
	}
	return node
}

// jsonNumber spells a YAML number as JSON, with every digit that JSON allows.
func jsonNumber(text string) (json.Number, bool) {
	if otherBase.MatchString(text) {
		number, ok := new(big.Int).SetString(text, 0)
		return json.Number(number.String()), ok
	}
	parts := decimal.FindStringSubmatch(text)
	if parts == nil {
		return "", false
	}
	sign, whole, fraction := strings.TrimPrefix(parts[1], "+"), strings.TrimLeft(parts[2], "0"), parts[3]+parts[4]
	if fraction == "." {
		fraction = ".0"
	}
	return json.Number(sign + cmp.Or(whole, "0") + fraction + parts[5]), true
}
