// Package awsenv is what the stack tells its functions: settings in the environment, and the
// release in a Lambda layer. The stack writes both through this package, and the functions read them.
package awsenv

import (
	"fmt"
	"strconv"
	"time"
)

// Settings are a function's. A function is given only those that it uses.
type Settings struct {
	// Deployment is unique to the construct. It is the metrics' dimension, and is in every machine's name.
	Deployment string
	Table      string
	Bucket     string
	// URL is the API's address, without a final slash.
	URL string
	// RetentionSeconds is how long an ended run is kept.
	RetentionSeconds string
	// Shards is the store's number of shards for each index partition; empty for its default.
	Shards string
	// ReleaseDir holds the files of the release.
	ReleaseDir string

	// The ARN of the current version of a workflow's machine is MachineHead, the workflow's
	// MachineID, and its entry in MachineTails. Whole ARNs would not fit Lambda's 4 KB.
	MachineHead string
	// MachineTails is separated by commas, in the order of the release's workflows.
	MachineTails string

	// SecretPrefix stands before a secret's name in Secrets Manager.
	SecretPrefix string
	// SealKey is the whole name of the secret that seals the outputs of sensitive steps.
	SealKey string
	// ReplayFunction works through bulk replays.
	ReplayFunction string

	// These say how people sign in. LoginURL is set only for Cognito.
	Issuer, ClientID, Scope, Audience, NameClaim, LoginURL string
}

type variable struct {
	name     string
	value    *string
	required bool
}

func (s *Settings) variables() []variable {
	return []variable{
		{"REPRISE_DEPLOYMENT", &s.Deployment, true},
		{"REPRISE_TABLE", &s.Table, true},
		{"REPRISE_BUCKET", &s.Bucket, true},
		{"REPRISE_URL", &s.URL, true},
		{"REPRISE_RETENTION_SECONDS", &s.RetentionSeconds, true},
		{"REPRISE_RELEASE", &s.ReleaseDir, true},
		{"REPRISE_SHARDS", &s.Shards, false},
		{"REPRISE_MACHINE_HEAD", &s.MachineHead, false},
		{"REPRISE_MACHINE_TAILS", &s.MachineTails, false},
		{"REPRISE_SECRETS_PREFIX", &s.SecretPrefix, false},
		{"REPRISE_SEAL_KEY", &s.SealKey, false},
		{"REPRISE_REPLAY_FUNCTION", &s.ReplayFunction, false},
		{"REPRISE_ISSUER", &s.Issuer, false},
		{"REPRISE_CLIENT_ID", &s.ClientID, false},
		{"REPRISE_SCOPE", &s.Scope, false},
		{"REPRISE_AUDIENCE", &s.Audience, false},
		{"REPRISE_NAME_CLAIM", &s.NameClaim, false},
		{"REPRISE_LOGIN_URL", &s.LoginURL, false},
	}
}

// Environment gives the variables from which Read gets these settings back.
func (s Settings) Environment() map[string]string {
	// The SDK's packages allocate over 4 MB as they load, which by default sets off a collection in each cold start.
	environment := map[string]string{"GOGC": "200"}
	for _, v := range s.variables() {
		if *v.value != "" {
			environment[v.name] = *v.value
		}
	}
	return environment
}

// Read takes the settings from an environment.
func Read(getenv func(string) string) (Settings, error) {
	var settings Settings
	for _, v := range settings.variables() {
		if *v.value = getenv(v.name); *v.value == "" && v.required {
			return Settings{}, fmt.Errorf("%s is not set: this function is meant to be deployed by Reprise's CDK construct", v.name)
		}
	}
	if settings.Retention() <= 0 {
		return Settings{}, fmt.Errorf("REPRISE_RETENTION_SECONDS is %q, which is not a number above 0", settings.RetentionSeconds)
	}
	if settings.Shards != "" && settings.ShardCount() <= 0 {
		return Settings{}, fmt.Errorf("REPRISE_SHARDS is %q, which is not a number above 0", settings.Shards)
	}
	return settings, nil
}

// ShardCount is Shards as a number; 0 if it is not one.
func (s Settings) ShardCount() int {
	count, _ := strconv.Atoi(s.Shards)
	return count
}

// Retention is RetentionSeconds as a duration; 0 if it is not a number.
func (s Settings) Retention() time.Duration {
	seconds, _ := strconv.Atoi(s.RetentionSeconds)
	return time.Duration(seconds) * time.Second
}
