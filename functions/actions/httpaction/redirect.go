package httpaction

import (
	"cmp"
	"io"
	"net/http"
	"net/url"
	"strings"
)

const (
	maxRedirects = 5
	// drainBytes is how much of an unwanted body is read to keep its connection.
	drainBytes = 4 << 10
)

func isRedirect(response *http.Response) bool {
	switch response.StatusCode {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return response.Header.Get("Location") != ""
	}
	return false
}

// target is where a redirect leads. It is nil if that is no web address.
func (o *outgoing) target(response *http.Response) *url.URL {
	target, err := o.url.Parse(escapeLiterals(response.Header.Get("Location")))
	if err != nil || !isWebAddress(target) {
		return nil
	}
	return target
}

// follow points the request at a redirect's target.
func (o *outgoing) follow(response *http.Response, target *url.URL) {
	status := response.StatusCode
	if status == http.StatusSeeOther && o.method != http.MethodHead || status <= http.StatusFound && o.method == http.MethodPost {
		o.method, o.body = http.MethodGet, nil
		o.header.Del("Content-Type")
	}
	if origin(target) != origin(o.url) {
		// Any header may be a credential, whatever its name.
		kept := http.Header{}
		if o.body.length() > 0 {
			kept["Content-Type"] = o.header["Content-Type"]
		}
		o.header = kept
	} else {
		target.User = cmp.Or(target.User, o.url.User)
		returnCookies(o.header, response.Header)
	}
	o.url = target
}

func origin(address *url.URL) [3]string {
	port := "80"
	if address.Scheme == "https" {
		port = "443"
	}
	return [3]string{address.Scheme, strings.ToLower(address.Hostname()), cmp.Or(address.Port(), port)}
}

func discard(response *http.Response) {
	// A body of unknown length may never end.
	if response.ContentLength > 0 {
		_, _ = io.CopyN(io.Discard, response.Body, drainBytes)
	}
	_ = response.Body.Close()
}
