package cli

import (
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"
)

// switching makes `pause` or `resume`.
func (a *app) switching(verb, short string) *cobra.Command {
	command := &cobra.Command{
		Use: verb + " [WORKFLOW]", Short: short, Args: asUsed, Example: "  reprise " + verb + " checkout\n  reprise " + verb + " --service pay",
	}
	service := command.Flags().String("service", "", "the `NAME` of a service to "+verb+", in place of a workflow")
	server := a.calling(command, func(s *session) error {
		switch {
		case (*service == "") == (len(s.args) == 0):
			return usage("give either a WORKFLOW or --service NAME")
		case *service == "":
			return s.switchWorkflow(s.args[0], verb)
		}
		now, err := s.API.SwitchService(s.ctx, *service, verb)
		if err != nil {
			return err
		}
		return s.answer(now, func() {
			s.say("Service %s is %s, with %s parked.", now.Name, now.State, english.Plural(now.Waiting, "step", ""))
		})
	})
	command.ValidArgsFunction = server.complete(workflowNames)
	completeFlag(command, "service", server.complete(serviceNames))
	return command
}

func (s *session) switchWorkflow(name, verb string) error {
	now, err := s.API.SwitchWorkflow(s.ctx, name, verb)
	if err != nil {
		return err
	}
	return s.answer(now, func() {
		if now.Paused {
			s.say("Workflow %s is paused. New runs queue, and those under way go on.", name)
		} else {
			s.say("Workflow %s is resumed, and its queued runs start.", name)
		}
	})
}
