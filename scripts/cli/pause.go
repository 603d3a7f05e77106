package cli

import (
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"
)

// switching makes `pause` or `resume`.
func (a *app) switching(verb, short string) *cobra.Command {
	command := &cobra.Command{Use: verb, Short: short, Args: asUsed, Example: "  reprise " + verb + " --service pay"}
	service := command.Flags().String("service", "", "the `NAME` of the service to "+verb)
	server := a.calling(command, func(s *session) error {
		if *service == "" {
			return usage("give --service NAME")
		}
		now, err := s.API.SwitchService(s.ctx, *service, verb)
		if err != nil {
			return err
		}
		return s.answer(now, func() {
			s.say("Service %s is %s, with %s parked.", now.Name, now.State, english.Plural(now.Waiting, "step", ""))
		})
	})
	completeFlag(command, "service", server.complete(serviceNames))
	return command
}
