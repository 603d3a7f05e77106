package interpreter

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/statemachines/asl"
)

// The largest values of a definition's fields.
const (
	maxSeconds      = 99_999_999
	maxDelaySeconds = 31_622_400
)

const (
	commonFields  = "Type Comment "
	filterFields  = commonFields + "InputPath OutputPath "
	onwardFields  = filterFields + "Next End "
	attemptFields = onwardFields + "ResultSelector ResultPath Retry Catch "
)

// fieldsOf lists the fields that are covered for each type of state.
var fieldsOf = map[asl.Type][]string{
	asl.Task:     strings.Fields(attemptFields + "Resource Parameters TimeoutSeconds TimeoutSecondsPath"),
	asl.Map:      strings.Fields(attemptFields + "ItemsPath ItemSelector MaxConcurrency ItemProcessor"),
	asl.Parallel: strings.Fields(attemptFields + "Parameters Branches"),
	asl.Pass:     strings.Fields(onwardFields + "Parameters Result ResultPath"),
	asl.Wait:     strings.Fields(onwardFields + "Seconds SecondsPath Timestamp TimestampPath"),
	asl.Choice:   strings.Fields(filterFields + "Choices Default"),
	asl.Succeed:  strings.Fields(filterFields),
	asl.Fail:     strings.Fields(commonFields + "Error Cause"),
}

var stateFields = reflect.VisibleFields(reflect.TypeFor[asl.State]())

// checkState finds the faults that show in a state's own fields.
func checkState(def *asl.State) error {
	allowed, known := fieldsOf[def.Type]
	if !known {
		return fmt.Errorf("%q is not a type of state", def.Type)
	}
	value := reflect.ValueOf(def).Elem()
	for i, field := range stateFields {
		if !value.Field(i).IsZero() && !slices.Contains(allowed, field.Name) {
			return fmt.Errorf("%s is not covered in a %s state", field.Name, def.Type)
		}
	}
	if slices.Contains(allowed, "Next") && def.End == (def.Next != "") {
		return errors.New("it needs either Next or End")
	}
	switch def.Type {
	case asl.Task:
		return errors.Join(checkTask(def), checkClauses(def))
	case asl.Map, asl.Parallel:
		return errors.Join(checkBranches(def), checkClauses(def))
	case asl.Wait:
		return checkWait(def)
	case asl.Choice:
		if len(def.Choices) == 0 {
			return errors.New("it has no Choices")
		}
	}
	return nil
}

func checkTask(def *asl.State) error {
	if def.Resource != asl.LambdaInvoke && !strings.HasPrefix(def.Resource, "arn:aws:lambda:") && !awaitsToken(def) {
		return fmt.Errorf("the Resource %q is not covered", def.Resource)
	}
	if !within(def.TimeoutSeconds, maxSeconds) || def.TimeoutSeconds != 0 && def.TimeoutSecondsPath != "" {
		return fmt.Errorf("it takes either TimeoutSeconds, up to %d, or TimeoutSecondsPath", maxSeconds)
	}
	return nil
}

func checkWait(def *asl.State) error {
	if count(def.Seconds != nil, def.SecondsPath != "", def.Timestamp != "", def.TimestampPath != "") != 1 {
		return errors.New("it needs one of Seconds, SecondsPath, Timestamp and TimestampPath")
	}
	if def.Seconds != nil && !within(*def.Seconds, maxSeconds) {
		return fmt.Errorf("its Seconds must be from 0 to %d", maxSeconds)
	}
	if def.Timestamp == "" {
		return nil
	}
	_, err := time.Parse(time.RFC3339, def.Timestamp)
	return err
}

func checkBranches(def *asl.State) error {
	branches := branchesOf(def)
	if len(branches) == 0 || slices.Contains(branches, nil) {
		return errors.New("it has nothing to run")
	}
	if def.MaxConcurrency < 0 {
		return errors.New("its MaxConcurrency is negative")
	}
	for _, branch := range branches {
		if branch.TimeoutSeconds != 0 {
			return errors.New("only the outermost machine takes TimeoutSeconds")
		}
		if config := branch.ProcessorConfig; config != nil && (def.Type != asl.Map || config.Mode != asl.Inline) {
			return errors.New("only an inline Map's ProcessorConfig is covered")
		}
	}
	return nil
}

func checkClauses(def *asl.State) error {
	for i, r := range def.Retry {
		if err := checkErrorNames(r.ErrorEquals, i == len(def.Retry)-1); err != nil {
			return err
		}
		if !within(r.IntervalSeconds, maxSeconds) || !within(r.MaxDelaySeconds, maxDelaySeconds) ||
			!within(maxAttempts(&r), maxSeconds) || r.BackoffRate != 0 && r.BackoffRate < 1 ||
			!slices.Contains([]asl.Jitter{"", asl.JitterNone, asl.JitterFull}, r.JitterStrategy) {
			return fmt.Errorf("the retrier for %s has a value out of range", r.ErrorEquals[0])
		}
	}
	for i, c := range def.Catch {
		if err := checkErrorNames(c.ErrorEquals, i == len(def.Catch)-1); err != nil {
			return err
		}
	}
	return nil
}

func checkErrorNames(names []string, last bool) error {
	if len(names) == 0 {
		return errors.New("a clause has no ErrorEquals")
	}
	if slices.Contains(names, asl.ErrorAll) && (len(names) > 1 || !last) {
		return errors.New(asl.ErrorAll + " must stand alone, in the last clause")
	}
	return nil
}

func within(n, most int) bool { return n >= 0 && n <= most }

func awaitsToken(def *asl.State) bool { return strings.HasSuffix(def.Resource, asl.WaitForTaskToken) }
