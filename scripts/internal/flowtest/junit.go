package flowtest

import (
	"encoding/xml"
	"io"
	"strings"

	"github.com/reprise/reprise/scripts/cli/terminal"
)

type (
	junitCounts struct {
		Tests    int    `xml:"tests,attr"`
		Failures int    `xml:"failures,attr"`
		Errors   int    `xml:"errors,attr"`
		Name     string `xml:"name,attr"`
	}
	junitReport struct {
		XMLName xml.Name `xml:"testsuites"`
		junitCounts
		Suites []*junitSuite `xml:"testsuite"`
	}
	junitSuite struct {
		junitCounts
		Cases []junitCase `xml:"testcase"`
	}
	junitCase struct {
		Name    string      `xml:"name,attr"`
		Class   string      `xml:"classname,attr"`
		File    string      `xml:"file,attr"`
		Line    int         `xml:"line,attr"`
		Seconds float64     `xml:"time,attr"`
		Failure *junitFault `xml:"failure"`
		Error   *junitFault `xml:"error"`
	}
	junitFault struct {
		Message string `xml:"message,attr"`
		Text    string `xml:",chardata"`
	}
)

// WriteJUnit writes the report as JUnit XML, with a suite for each file. A problem in a file is a
// case with an error, so that CI does not take a broken project for one without tests.
func (r *Report) WriteJUnit(w io.Writer) error {
	report := &junitReport{junitCounts: junitCounts{Name: "reprise"}}
	for _, problem := range r.Problems {
		report.add(junitCase{
			Name: problem.String(), Class: problem.File, File: problem.File, Line: problem.Line,
			Error: &junitFault{Message: problem.Message, Text: problem.String()},
		})
	}
	for _, result := range r.Tests {
		c := junitCase{Name: result.Name, Class: result.Workflow, File: result.File, Line: result.Line, Seconds: result.Seconds}
		if !result.Passed {
			var details strings.Builder
			terminal.New(&details).Print(result.details()...)
			c.Failure = &junitFault{Message: result.Mismatches[0].Subject + " is not as expected", Text: details.String()}
		}
		report.add(c)
	}
	text, err := xml.MarshalIndent(report, "", "  ")
	if err == nil {
		_, err = io.WriteString(w, xml.Header+string(text)+"\n")
	}
	return err
}

func (r *junitReport) add(c junitCase) {
	if len(r.Suites) == 0 || r.Suites[len(r.Suites)-1].Name != c.File {
		r.Suites = append(r.Suites, &junitSuite{junitCounts: junitCounts{Name: c.File}})
	}
	suite := r.Suites[len(r.Suites)-1]
	suite.Cases = append(suite.Cases, c)
	for _, counts := range []*junitCounts{&r.junitCounts, &suite.junitCounts} {
		counts.Tests++
		if c.Failure != nil {
			counts.Failures++
		}
		if c.Error != nil {
			counts.Errors++
		}
	}
}
