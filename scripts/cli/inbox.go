package cli

import (
	"fmt"
	"net/http"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/scripts/internal/client"
	"github.com/reprise/reprise/shared/view"
)

func (a *app) approvals() *cobra.Command {
	command := &cobra.Command{
		Use: "approvals", Short: "List the open approvals, oldest first", Args: asUsed, ValidArgsFunction: cobra.NoFileCompletions,
		Example: "  reprise approvals\n  reprise approvals --run $ID --json",
	}
	run := command.Flags().String("run", "", "only those of the run `ID`")
	list := listing[view.Approval](command, 100, "no approval is open")
	a.calling(command, func(s *session) error {
		return list(s, s.API.Approvals(*run), func(open []view.Approval) error { return s.answer(open, func() { s.Approvals(open) }) })
	})
	return command
}

func (a *app) decide(approve bool) *cobra.Command {
	name, verb, done := "reject", "Reject", "Rejected"
	if approve {
		name, verb, done = "approve", "Approve", "Approved"
	}
	command := &cobra.Command{
		Use: name + " ID", Short: verb + " at a gate", Args: asUsed,
		Long:    verb + " at a gate. ID is that of an approval, or of a run with one open gate.",
		Example: "  reprise " + name + " $ID --comment 'Checked with the customer'",
	}
	comment := command.Flags().String("comment", "", "`TEXT` for the record")
	server := a.calling(command, func(s *session) error {
		decided, err := s.API.Decide(s.ctx, s.args[0], approve, *comment)
		if client.StatusOf(err) == http.StatusNotFound {
			var id string
			if id, err = s.onlyGate(s.args[0]); err == nil {
				decided, err = s.API.Decide(s.ctx, id, approve, *comment)
			}
		}
		if err != nil {
			return err
		}
		return s.answer(decided, func() { s.say("%s %s of run %s, as %s.", done, decided.Step, decided.Run, decided.By) })
	})
	command.ValidArgsFunction = server.complete(approvalIDs)
	return command
}

// onlyGate is the id of a run's one open approval.
func (s *session) onlyGate(run string) (string, error) {
	gates, err := s.Gates(s.ctx, run)
	switch {
	case client.StatusOf(err) == http.StatusNotFound:
		return "", hinted{fmt.Errorf("there is no approval or run %s", run), "`" + s.Command("approvals") + "` lists the open ones."}
	case err != nil:
		return "", err
	case len(gates) == 0:
		return "", fmt.Errorf("run %s has no open gate", run)
	case len(gates) > 1:
		s.Approvals(gates)
		return "", fmt.Errorf("run %s has more than one open gate: give the id of an approval", run)
	}
	return gates[0].ID, nil
}

func (a *app) deadLetters() *cobra.Command {
	command := &cobra.Command{
		Use: "dead-letters", Short: "List the open dead letters, newest first, or dismiss one", Args: cobra.NoArgs,
		Example: "  reprise dead-letters --run $ID\n  reprise dead-letters dismiss $LETTER",
	}
	run := command.Flags().String("run", "", "only those of the run `ID`")
	list := listing[view.DeadLetter](command, 100, "no dead letter is open")
	a.calling(command, func(s *session) error {
		return list(s, s.API.DeadLetters(*run), func(letters []view.DeadLetter) error {
			for i := 0; s.asJSON && i < len(letters); i++ {
				if err := s.whole(&letters[i].Data); err != nil {
					return err
				}
			}
			return s.answer(letters, func() { s.DeadLetters(letters) })
		})
	})

	dismiss := &cobra.Command{Use: "dismiss ID", Short: "Close a dead letter that needs nothing more", Args: asUsed}
	server := a.calling(dismiss, func(s *session) error {
		if err := s.API.Dismiss(s.ctx, s.args[0]); err != nil {
			return err
		}
		return s.answer(map[string]string{"dismissed": s.args[0]}, func() { s.say("Dismissed %s.", s.args[0]) })
	})
	dismiss.ValidArgsFunction = server.complete(letterIDs)
	command.AddCommand(dismiss)
	return command
}
