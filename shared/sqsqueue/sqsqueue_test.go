package sqsqueue

import "testing"

func TestAQueueIsNamedInThreeWays(t *testing.T) {
	const arn, url = "arn:aws:sqs:eu-west-1:123456789012:orders.fifo", "https://sqs.eu-west-1.amazonaws.com/123456789012/orders.fifo"
	for text, want := range map[string]string{arn: arn + url, url: arn + url, "orders": "", "http://localhost:4566/000000000000/a": "http://localhost:4566/000000000000/a"} {
		if queue, err := Parse(text); err != nil || queue.ARN()+queue.URL() != want {
			t.Errorf("%s gives %+v (%v)", text, queue, err)
		}
	}
	if _, err := Parse("arn:aws:sqs:eu-west-1:123456789012:*"); err == nil {
		t.Error("a wildcard passed for a queue")
	}
}
