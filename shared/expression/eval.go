package expression

import (
	"errors"
	"html"
	"strconv"
	"strings"

	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/limits"
)

var (
	errNullInText = errors.New("its value is null, which cannot be written into text; give a default with ??")
	slackEscaper  = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
)

// Eval gives the value of a single expression, or else the text with the values written in.
// The value may share lists and objects with env. Its error is a *failure.Error to errors.As,
// unless it is the store's, from reading a file, or that of options.Reveal.
func (t *Template) Eval(env Env, options Options) (any, error) {
	if t.IsSingle() && options.Style == Plain {
		return t.programs[0].eval(env, options, asTree)
	}
	form := asText
	if options.Style.masks() {
		form = asMaskedText
	}
	texts, size := make([]string, len(t.programs)), 0
	for i, p := range t.programs {
		value, err := p.eval(env, options, form)
		if err != nil {
			return nil, err
		}
		if texts[i], err = inText(value); err != nil {
			return nil, p.failure(err)
		}
		texts[i] = options.Style.escape(texts[i])
		if size += len(texts[i]); size > limits.OutputBytes {
			return nil, p.failure(errSize(limits.OutputBytes))
		}
	}
	switch {
	case options.Style == URL:
		return t.address(texts)
	case t.IsSingle():
		return texts[0], nil
	}
	var text strings.Builder
	text.Grow(size + len(t.source))
	text.WriteString(t.literals[0])
	for i, value := range texts {
		text.WriteString(value)
		text.WriteString(t.literals[i+1])
	}
	return text.String(), nil
}

// eval runs the expression, and again on revealed secrets if it needs them and may have them.
func (p *program) eval(env Env, options Options, form form) (any, error) {
	var seed string
	if options.Seed != "" {
		seed = strconv.Itoa(p.offset) + " " + options.Seed
	}
	value, err := p.run(&evaluation{env: env, seed: seed, canReveal: options.Reveal != nil}, form)
	revealed := options.Reveal != nil && errors.Is(err, ErrSecret)
	if revealed {
		if env, err = options.Reveal(env); err != nil {
			return nil, err
		}
		if value, err = p.run(&evaluation{env: env, seed: seed}, form); err != nil {
			err = untold(err)
		}
	}
	if err != nil {
		return nil, p.failure(err)
	}
	if options.Ingredient != nil {
		p.showIngredients(env, options.Ingredient)
	}
	if options.Observe != nil {
		options.Observe(p.refs, value, revealed)
	}
	return value, nil
}

// masks reports whether the style is for people to read, so that a secret is written masked.
func (s Style) masks() bool { return s == Text || s == Slack || s == HTML }

func (s Style) escape(text string) string {
	switch s {
	case Slack:
		return slackEscaper.Replace(text)
	case HTML:
		return html.EscapeString(text)
	default:
		return text
	}
}

func inText(value any) (string, error) {
	if value == nil {
		return "", errNullInText
	}
	if text, ok := scalarText(value); ok {
		return text, nil
	}
	encoded, err := jsonvalue.Marshal(value)
	return string(encoded), err
}
