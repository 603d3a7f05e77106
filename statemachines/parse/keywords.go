package parse

import (
	"cmp"
	"slices"
	"strings"

	"github.com/reprise/reprise/statemachines/suggest"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

// The keywords of JSON Schema, by what their values hold.
var (
	// holdSchemas have a schema, or a list of them.
	holdSchemas = strings.Fields(`additionalProperties propertyNames unevaluatedProperties items prefixItems additionalItems
		unevaluatedItems contains contentSchema allOf anyOf oneOf not if then else`)
	// nameSchemas have a map of schemas, under names of the author's choice.
	nameSchemas = strings.Fields(`properties patternProperties dependencies dependentSchemas definitions $defs`)
	holdData    = strings.Fields(`type enum const required minProperties maxProperties dependentRequired minContains
		maxContains minItems maxItems uniqueItems minLength maxLength pattern format contentEncoding contentMediaType
		minimum maximum exclusiveMinimum exclusiveMaximum multipleOf title description default examples deprecated
		readOnly writeOnly $schema $id $ref $anchor $dynamicRef $dynamicAnchor $recursiveRef $recursiveAnchor
		$vocabulary $comment`)
	keywords = slices.Concat(holdData, holdSchemas, nameSchemas)

	keywordsRef = schema{Ref: "#/definitions/keywords"}
)

// ownKeyword starts the keywords that authors make up.
const ownKeyword = "x-"

// keywordSchema tells editors what checkKeywords takes.
func keywordSchema() schema {
	within := map[string]schema{}
	for _, word := range holdSchemas {
		within[word] = keywordsRef
	}
	for _, word := range nameSchemas {
		within[word] = schema{PatternProperties: map[string]schema{".*": keywordsRef}}
	}
	return schema{Items: &keywordsRef, Properties: within, PropertyNames: &schema{AnyOf: []schema{{Enum: keywords}, {Pattern: "^" + ownKeyword}}}}
}

// checkKeywords refuses `{order: string}` and `{minimun: 1}`, valid schemas that accept anything.
func (r *reader) checkKeywords(n *yamldoc.Node) {
	for _, item := range n.Items {
		r.checkKeywords(item)
	}
	for _, entry := range n.Entries {
		switch word := entry.Key.Text; {
		case slices.Contains(holdSchemas, word):
			r.checkKeywords(entry.Value)
		case slices.Contains(nameSchemas, word):
			for _, named := range entry.Value.Entries {
				r.checkKeywords(named.Value)
			}
		case !slices.Contains(holdData, word) && !strings.HasPrefix(word, ownKeyword):
			hint := suggest.DidYouMean(word, keywords)
			r.Errorf(entry.Key.Position, "%s is not a keyword of JSON Schema, and would check nothing%s",
				yamldoc.Quote(word), cmp.Or(hint, `; fields go under "properties", and your own keywords start with "x-"`))
		}
	}
}
