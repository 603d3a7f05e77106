package secret

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strings"
)

// ShortestCredential is the least length of a part of a credential that is looked for in other
// data. Masking every "1" or "en" that a cookie holds would garble that data.
const ShortestCredential = 8

// IsCredential reports whether the values of the header are secrets, wherever they came from.
func IsCredential(header string) bool {
	return slices.Contains([]string{"authorization", "proxy-authorization", "cookie", "set-cookie"}, strings.ToLower(header))
}

// InHeader lists what to look for elsewhere, given one value of a header that IsCredential.
func InHeader(header, value string) []string {
	var parts []string
	switch value = strings.TrimSpace(value); strings.ToLower(header) {
	case "set-cookie":
		cookie, _, _ := strings.Cut(value, ";")
		parts = cookieValues(cookie)
	case "cookie":
		parts = cookieValues(value)
	default:
		scheme, token, hasScheme := strings.Cut(value, " ")
		if token = strings.TrimSpace(token); !hasScheme {
			token = value
		}
		parts = []string{token}
		if decoded, err := base64.StdEncoding.DecodeString(token); err == nil && strings.EqualFold(scheme, "basic") {
			_, password, _ := strings.Cut(string(decoded), ":")
			parts = append(parts, password)
		}
	}
	return longEnough(parts)
}

// cookieValues does not use net/http, which drops a cookie that breaks the rules.
func cookieValues(cookies string) (values []string) {
	for cookie := range strings.SplitSeq(cookies, ";") {
		_, value, _ := strings.Cut(cookie, "=")
		values = append(values, strings.Trim(value, `" `))
	}
	return values
}

// inAddress lists the parts of a secret that are secrets by themselves if it is an address: a
// service never sees the whole of it, and so echoes only these.
func inAddress(text string) []string {
	address, err := url.Parse(strings.TrimSpace(text))
	if err != nil || address.Scheme == "" || address.Host == "" {
		return nil
	}
	password, _ := address.User.Password()
	parts := []string{address.Path, address.EscapedPath(), address.RawQuery}
	for _, values := range address.Query() {
		parts = append(parts, values...)
	}
	// A token in a path comes last, after words such as "services" that other data may hold too.
	parts = append(parts, address.Path[strings.LastIndex(address.Path, "/")+1:])
	return append(longEnough(parts), password)
}

func longEnough(parts []string) []string {
	return slices.DeleteFunc(parts, func(part string) bool { return len(part) < ShortestCredential })
}
