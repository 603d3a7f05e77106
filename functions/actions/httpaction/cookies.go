package httpaction

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// cookies gathers what the responses of one attempt set. Its zero value is ready.
type cookies struct {
	byName map[string]string
	// setBy holds each cookie's origin, so that a redirect's target cannot replace another's.
	setBy map[string][3]string
}

func (c *cookies) add(from *url.URL, header http.Header) {
	for _, line := range header["Set-Cookie"] {
		name, text, ok := splitCookie(line)
		if owner, known := c.setBy[name]; !ok || known && owner != origin(from) {
			continue
		}
		if c.byName == nil {
			c.byName, c.setBy = map[string]string{}, map[string][3]string{}
		}
		c.byName[name], c.setBy[name] = text, origin(from)
	}
}

func (c *cookies) values() map[string]string { return maps.Clone(c.byName) }

// splitCookie keeps a value as it was written, which is how a server wants it back. net/http would
// drop a cookie that breaks the rules, as many do.
func splitCookie(line string) (name, text string, ok bool) {
	pair, _, _ := strings.Cut(line, ";")
	name, text, ok = strings.Cut(pair, "=")
	name = strings.TrimSpace(name)
	return name, strings.TrimSpace(text), ok && name != ""
}

// returnCookies puts the cookies that a redirect sets into the request that follows it, since the
// page after a login needs its session.
func returnCookies(request, redirect http.Header) {
	for _, line := range redirect["Set-Cookie"] {
		name, text, ok := splitCookie(line)
		if !ok {
			continue
		}
		var pairs []string
		for pair := range strings.SplitSeq(strings.Join(request["Cookie"], ";"), ";") {
			pairs = append(pairs, strings.TrimSpace(pair))
		}
		pairs = slices.DeleteFunc(pairs, func(pair string) bool { return pair == "" || strings.HasPrefix(pair, name+"=") })
		request.Set("Cookie", strings.Join(append(pairs, name+"="+text), "; "))
	}
}
