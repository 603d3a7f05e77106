package expression

import (
	"errors"
	"strings"

	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/limits"
)

var (
	errNullInText = errors.New("its value is null, which cannot be written into text; give a default with ??")
	slackEscaper  = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
)

// Eval gives the value of a single expression, or else the text with the values written in.
// The value may share lists and objects with env. Its error is a *failure.Error.
func (t *Template) Eval(env Env, options Options) (any, error) {
	if t.IsSingle() && options.Style == Plain {
		return t.programs[0].observed(env, options)
	}
	texts, size := make([]string, len(t.programs)), 0
	for i, p := range t.programs {
		value, err := p.observed(env, options)
		if err != nil {
			return nil, err
		}
		if texts[i], err = inText(value); err != nil {
			return nil, p.failure(err)
		}
		if options.Style == Slack {
			texts[i] = slackEscaper.Replace(texts[i])
		}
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

func (p *program) observed(env Env, options Options) (any, error) {
	value, err := p.run(&evaluation{env: env})
	if err == nil && options.Observe != nil {
		options.Observe(p.refs, value)
	}
	return value, err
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
