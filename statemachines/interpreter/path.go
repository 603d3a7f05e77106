package interpreter

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/reprise/reprise/statemachines/asl"
)

// path is a JSONPath that names one value. The zero path is "$".
type path struct {
	text string
	null bool
	// section is the part of the context object that a path beginning "$$" reads.
	section section
	steps   []step
}

// step is an object's member or an array's element.
type step struct {
	key string
	// opener is the first byte of a value that can have the key.
	opener byte
}

var (
	pathPattern = regexp.MustCompile(`^\$\$?(\.[A-Za-z_][\w-]*|\[(0|[1-9]\d*)\])*$`)
	stepPattern = regexp.MustCompile(`[.\[][\w-]+`)
)

func parsePath(text asl.Path) (path, error) {
	p := path{text: string(text), null: text == asl.Null}
	if text == "" || p.null {
		return p, nil
	}
	if !pathPattern.MatchString(p.text) {
		return p, fmt.Errorf("the path %q is not covered: only .name and [index] are", text)
	}
	for _, part := range stepPattern.FindAllString(p.text, -1) {
		opener := part[0]
		if opener == '.' {
			opener = '{'
		}
		p.steps = append(p.steps, step{key: part[1:], opener: opener})
	}
	if !strings.HasPrefix(p.text, "$$") {
		return p, nil
	}
	if !contextPattern.MatchString(p.text) {
		return p, fmt.Errorf("the context path %q is not covered", text)
	}
	p.section, p.steps = section(p.steps[0].key), p.steps[1:]
	return p, nil
}

// find returns the value that the path names.
func (p *path) find(data string, in scope) (string, bool) {
	if p.null {
		return "{}", true
	}
	if p.section != "" {
		data = in.context(p.section)
	}
	for _, s := range p.steps {
		if data == "" || data[0] != s.opener {
			return "", false
		}
		data = gjson.Get(data, s.key).Raw
	}
	return data, data != ""
}

// get is find for a path that must name something.
func (p *path) get(data string, in scope) (string, *Failure) {
	value, found := p.find(data, in)
	if !found {
		return "", in.runtimeError("The path %s names nothing.", p.text)
	}
	return value, nil
}

// put applies a ResultPath.
func (p *path) put(data, result string) (string, *Failure) {
	if p.null {
		return data, nil
	}
	merged, ok := splice(data, p.steps, result)
	if !ok {
		return "", &Failure{
			Error: "States.ResultPathMatchFailure",
			Cause: fmt.Sprintf("The ResultPath %s leads through a value that is not an object.", p.text),
		}
	}
	return merged, nil
}

func splice(data string, steps []step, value string) (string, bool) {
	if len(steps) == 0 {
		return value, true
	}
	if data[0] != '{' {
		return "", false
	}
	key := steps[0].key
	if member := gjson.Get(data, key); member.Exists() {
		inner, ok := splice(member.Raw, steps[1:], value)
		return data[:member.Index] + inner + data[member.Index+len(member.Raw):], ok
	}
	inner, _ := splice("{}", steps[1:], value)
	if data == "{}" {
		return `{"` + key + `":` + inner + "}", true
	}
	return data[:len(data)-1] + `,"` + key + `":` + inner + "}", true
}
