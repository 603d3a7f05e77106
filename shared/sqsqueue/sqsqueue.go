// Package sqsqueue reads the ways in which people name an SQS queue.
package sqsqueue

import (
	"errors"
	"regexp"
	"strings"
)

// Queue is a queue. One that was given by its name alone has no Account.
type Queue struct {
	Region, Account, Name string
	url                   string
}

const name = `([\w-]{1,80}(?:\.fifo)?)`

var (
	asName = regexp.MustCompile(`^` + name + `$`)
	asARN  = regexp.MustCompile(`^arn:[a-z-]+:sqs:([a-z0-9-]+):(\d{12}):` + name + `$`)
	asURL  = regexp.MustCompile(`^https?://(?:sqs\.([a-z0-9-]+)\.amazonaws\.)?[^/]+/(?:[^/]+/)*(\d{12})/` + name + `/?$`)
)

// Parse reads a name, an ARN or a URL.
func Parse(text string) (Queue, error) {
	text = strings.TrimSpace(text)
	if parts := asARN.FindStringSubmatch(text); parts != nil {
		return Queue{Region: parts[1], Account: parts[2], Name: parts[3]}, nil
	}
	if parts := asURL.FindStringSubmatch(text); parts != nil {
		return Queue{Region: parts[1], Account: parts[2], Name: parts[3], url: text}, nil
	}
	if !asName.MatchString(text) {
		return Queue{}, errors.New("queue is not the name, the URL or the ARN of a queue")
	}
	return Queue{Name: text}, nil
}

func (q Queue) partition() (name, domain string) {
	switch {
	case strings.HasPrefix(q.Region, "cn-"):
		return "aws-cn", "amazonaws.com.cn"
	case strings.HasPrefix(q.Region, "us-gov-"):
		return "aws-us-gov", "amazonaws.com"
	}
	return "aws", "amazonaws.com"
}

// ARN is empty unless the region is known.
func (q Queue) ARN() string {
	if q.Region == "" {
		return ""
	}
	partition, _ := q.partition()
	return "arn:" + partition + ":sqs:" + q.Region + ":" + q.Account + ":" + q.Name
}

// URL is empty for a queue that was given by its name.
func (q Queue) URL() string {
	if q.url != "" || q.Account == "" {
		return q.url
	}
	_, domain := q.partition()
	return "https://sqs." + q.Region + "." + domain + "/" + q.Account + "/" + q.Name
}
