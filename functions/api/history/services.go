package history

import (
	"maps"
	"slices"
	"strings"

	"github.com/reprise/reprise/functions/core/services"
	"github.com/reprise/reprise/shared/view"
	"github.com/reprise/reprise/shared/workflow"
)

// Service shows how a service stands.
func Service(status services.Status) view.Service {
	return view.Service{Name: status.Name, State: status.State, Since: view.At(status.Since), Waiting: status.Waiting, Error: view.ErrorOf(status.Error)}
}

// Services lists a release's services by name. status reads how one stands.
func (r Reader) Services(release *workflow.Release, paging Paging, status func(name string) (services.Status, error)) (view.Page[view.Service], error) {
	const list = "services"
	after, err := decodeKey(list, paging.Cursor)
	if err != nil {
		return view.Page[view.Service]{}, err
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(release.Services)), func(name string) bool { return name <= after })
	return pageOf(list, names, paging.Limit, &values{reader: r}, strings.Clone, func(name string) (view.Service, bool, error) {
		standing, err := status(name)
		return Service(standing), true, err
	})
}
