package cli

import (
	"github.com/spf13/cobra"

	"github.com/reprise/reprise/shared/view"
)

func (a *app) services() *cobra.Command {
	command := &cobra.Command{
		Use: "services", Short: "List the services, and whether each is up", Args: asUsed, ValidArgsFunction: cobra.NoFileCompletions,
		Example: "  reprise services --json",
	}
	list := listing[view.Service](command, 0, "reprise.yaml declares no service")
	a.calling(command, func(s *session) error {
		return list(s, s.API.Services(), func(all []view.Service) error { return s.answer(all, func() { s.Services(all) }) })
	})
	return command
}
