package api

import (
	"cmp"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/reprise/reprise/functions/api/history"
	"github.com/reprise/reprise/shared/duration"
)

const (
	defaultPageSize = 100
	maxPageSize     = 1000
	// maxWait leaves room under API Gateway's 30 seconds.
	maxWait = 25 * time.Second
)

// query reads the values of a query string, and keeps the first fault in err. An empty value is
// one left out, as a form sends it.
type query struct {
	values url.Values
	err    error
}

// readQuery refuses what the route would otherwise ignore: a mistyped filter would select everything.
func (r route) readQuery(address *url.URL) *query {
	if !r.checksQuery() {
		values, _ := url.ParseQuery(unescaped.ReplaceAllStringFunc(address.RawQuery, escapeStray)) // Nothing is left to object to.
		return &query{values: values}
	}
	values, err := url.ParseQuery(address.RawQuery)
	q := &query{values: values}
	if err != nil {
		q.refuse("the query string cannot be read: %v", err)
	}
	for _, name := range sortedKeys(values) {
		if !slices.Contains(r.params, name) {
			q.refuse("the query parameter %q is unknown: %s", name, r.takes())
		} else if name != "status" && len(values[name]) > 1 {
			q.refuse("%s takes one value, and is given several", name)
		}
	}
	return q
}

// unescaped finds what senders leave as it is in a query, and for which Go would drop the whole parameter.
var unescaped = regexp.MustCompile(`;|%([[:xdigit:]]{2})?`)

func escapeStray(found string) string {
	if len(found) > 1 {
		return found
	}
	return url.QueryEscape(found)
}

// checksQuery is false where senders add parameters of their own, as to a webhook's address.
func (r route) checksQuery() bool {
	_, path, _ := strings.Cut(r.pattern, " ")
	return isAPIPath(path)
}

func (r route) takes() string {
	text := "this route takes " + cmp.Or(strings.Join(r.params, ", "), "none")
	if body := reflect.TypeOf(r.body); body != nil && body.Kind() == reflect.Struct {
		text += ", and its body takes " + fieldNames(body)
	}
	return text
}

func (q *query) refuse(format string, args ...any) {
	if q.err == nil {
		q.err = invalid(format, args...)
	}
}

func (q *query) text(name string) string { return q.values.Get(name) }

func (q *query) paging() history.Paging {
	paging := history.Paging{Limit: defaultPageSize, Cursor: q.text("cursor")}
	if text := q.text("limit"); text != "" {
		var err error
		if paging.Limit, err = strconv.Atoi(text); err != nil || paging.Limit < 1 || paging.Limit > maxPageSize {
			q.refuse("limit must be a whole number from 1 to %d, and is %q", maxPageSize, text)
		}
	}
	return paging
}

// choices reads a value that may be repeated, or hold several with commas.
func (q *query) choices(name string, allowed ...string) []string {
	var chosen []string
	for word := range strings.SplitSeq(strings.Join(q.values[name], ","), ",") {
		if word = strings.TrimSpace(word); word == "" || slices.Contains(chosen, word) {
			continue
		}
		if !slices.Contains(allowed, word) {
			q.refuse("%s must be one of %s, and is %q", name, strings.Join(allowed, ", "), word)
		}
		chosen = append(chosen, word)
	}
	return chosen
}

func (q *query) time(name string) time.Time {
	// The + of an offset that nobody escaped arrives as a space.
	at, err := parseTime(name, strings.ReplaceAll(q.text(name), " ", "+"))
	if err != nil {
		q.refuse("%v", err)
	}
	return at
}

func (q *query) wait() time.Duration {
	text := q.text("wait")
	if text == "" {
		return 0
	}
	wait, err := duration.Parse(text)
	if err != nil {
		q.refuse("wait: %v", err)
	} else if wait > maxWait {
		q.refuse("wait is %s, over the limit of %s", text, maxWait)
	}
	return wait
}

// parseTime reads RFC 3339, or a date as its start in UTC. An empty text is the zero time.
func parseTime(name, text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if at, err := time.Parse(layout, strings.ToUpper(text)); err == nil {
			return at.UTC(), nil
		}
	}
	return time.Time{}, invalid("%s must be a time such as 2027-01-08T06:00:00Z, and is %q", name, text)
}
