package httpaction

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/reprise/reprise/functions/actions/internal/settings"
	"github.com/reprise/reprise/shared/action"
)

// service is what a request takes from the service that its step names.
type service struct {
	*action.FromService
	base   *url.URL
	header http.Header
	auth   settings.Fields
}

// readService gives nil for a request that has none.
func readService(request action.Request, fields settings.Fields) (*service, error) {
	named, err := fields.Text("service")
	switch from := request.Service; {
	case err != nil:
		return nil, err
	case from == nil && (named != "" || fields["path"] != nil), from != nil && named != from.Name && !request.Check:
		return nil, errors.New("a step's service cannot be changed by an edit: change the workflow, and replay on the latest definition")
	case from == nil:
		return nil, nil
	}
	s := &service{FromService: request.Service, header: http.Header{}}
	own, err := settings.Read(s.Settings, "url", "headers", "auth")
	if err == nil {
		s.auth, _ = own["auth"].(map[string]any)
		s.base, err = readAddress(own)
	}
	if err == nil {
		err = addHeaders(s.header, own)
	}
	if err != nil {
		return nil, fmt.Errorf("service %s: %w", s.Name, err)
	}
	return s, nil
}

// serves reports whether an address is at the service's origin, the only one that gets its credentials.
func (s *service) serves(address *url.URL) bool { return s != nil && origin(address) == origin(s.base) }

// address gives a request's `url` or, without one, its `path` below the service's address.
func (s *service) address(fields settings.Fields) (*url.URL, error) {
	if _, hasURL := fields["url"]; hasURL {
		return readAddress(fields)
	}
	path, err := fields.Text("path")
	if _, given := fields["path"]; given && fields["path"] == nil {
		err = errors.New("path is null")
	}
	if err != nil {
		return nil, err
	}
	address := *s.base
	if path = strings.TrimSpace(path); path == "" {
		return &address, nil
	}
	if whole, err := url.Parse(path); err == nil && isWebAddress(whole) {
		return nil, errors.New("path is a whole address: give that as url")
	}
	if !strings.HasPrefix(path, "?") {
		path = strings.TrimRight(address.EscapedPath(), "/") + "/" + strings.TrimLeft(path, "/")
	} else {
		path = address.EscapedPath() + path
	}
	below, err := url.Parse(escapeLiterals(path))
	if err != nil {
		return nil, errors.New("path is not valid: look for a line break or a lone %")
	}
	if slices.Contains(strings.Split(below.EscapedPath(), "/"), "..") {
		return nil, errors.New(`path has a ".." segment, which would lead out of the service's address`)
	}
	address.Path, address.RawPath = below.Path, below.RawPath
	address.RawQuery = strings.Trim(address.RawQuery+"&"+below.RawQuery, "&")
	return &address, nil
}

// adopt adds the service's headers where the request names none of its own.
func (o *outgoing) adopt(fields settings.Fields, isCheck bool) error {
	s := o.service
	switch host := o.header.Get("Host"); {
	case s == nil:
		return nil
	case !s.serves(o.url) && isCheck: // A check may ask someone else, and then goes without the service's credentials.
		return nil
	case !s.serves(o.url):
		return fmt.Errorf("url is at %s, which is not the origin of service %s", o.url.Host, s.Name)
	case host != "" && host != s.header.Get("Host"): // One address may serve many sites.
		return fmt.Errorf("the header Host would take the credentials of service %s elsewhere: set it on the service", s.Name)
	}
	own, _ := fields["headers"].(map[string]any)
	named := map[string]bool{}
	for name := range own {
		named[http.CanonicalHeaderKey(name)] = true
	}
	for name, values := range s.header {
		if !named[name] {
			o.header[name] = values
		}
	}
	if named["Authorization"] {
		s.auth = nil
	}
	o.url.User = cmp.Or(o.url.User, s.base.User)
	return nil
}
