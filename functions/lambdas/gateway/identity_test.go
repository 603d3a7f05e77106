package gateway

import (
	"slices"
	"testing"

	"github.com/reprise/reprise/functions/api"
)

func TestCallersAreNamedForTheRecordAndForApprovers(t *testing.T) {
	const session = "arn:aws:sts::123456789012:assumed-role/Finance/monday"
	for _, c := range []struct {
		got     api.Caller
		name    string
		aliases []string
	}{
		{program("arn:aws:iam::123456789012:user/ci"), "arn:aws:iam::123456789012:user/ci", nil},
		{program(session), session, []string{"arn:aws:iam::123456789012:role/Finance"}},
		{person(map[string]string{"sub": "41", "username": "ops", "cognito:groups": "[finance oncall]"}, "username"), "ops", []string{"finance", "oncall"}},
		{person(map[string]string{"sub": "41", "email": "chosen@example.com"}, ""), "41", nil},
	} {
		if c.got.Name != c.name || !slices.Equal(c.got.Aliases, c.aliases) || c.got.ApprovesAll {
			t.Errorf("got %+v, want %s and %v", c.got, c.name, c.aliases)
		}
	}
}
