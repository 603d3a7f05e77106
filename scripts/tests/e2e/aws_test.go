package e2e

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sns"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"github.com/tidwall/gjson"

	"github.com/reprise/reprise/infra/stacktest"
	"github.com/reprise/reprise/scripts/internal/local"
	"github.com/reprise/reprise/shared/testtools"
)

var fifo = map[string]string{"FifoQueue": "true"}

// need gives the result of a call that a test sets up with.
func need[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

func message(arn, id, group, body string) fields {
	return fields{"eventSourceARN": arn, "messageId": id, "body": body, "attributes": fields{"MessageGroupId": group}}
}

// messagesAndEvents plays Lambda's reader of queues, and EventBridge, which moto lacks.
func (d *deployment) messagesAndEvents(c client) {
	const inbox = "arn:aws:sqs:us-east-1:123456789012:inbox.fifo"
	deliver := func(messages ...fields) string {
		return gjson.GetBytes(d.function("schedule").invoke(encode(fields{"Records": messages})).payload, "batchItemFailures.#.itemIdentifier").Raw
	}
	batch := []fields{message(inbox, "1", "a", `{"n": 1}`), message(inbox, "2", "a", "poison"), message(inbox, "3", "a", `{"n": 3}`), message(inbox, "4", "b", `{"n": 4}`)}
	d.refuseWritesOf.Store(new(`"poison"`))
	if left := deliver(batch...); left != `["2","3"]` {
		c.Errorf("while one run could not be stored, the messages %s stayed", left)
	}
	if d.refuseWritesOf.Store(nil); deliver(batch...) != "" {
		c.Error("a message stayed in the queue")
	}
	var own stacktest.Resource
	for _, made := range d.stack.All("SQS::Queue") {
		if made.Property("Tags").Exists() {
			own = made
		}
	}
	tags := map[string]string{own.Property("Tags.0.Key").Str: own.Property("Tags.0.Value").Str}
	need(sqs.NewFromConfig(d.account).CreateQueue(c.Context(), &sqs.CreateQueueInput{QueueName: new(d.stack.Ref(own.ID)), Tags: tags}))
	deliver(message(d.stack.Arn(own.ID), "5", "", `{"n": 5}`))
	for _, rule := range d.stack.All("Events::Rule") {
		for template, i := rule.Property("Targets.0.InputTransformer.InputTemplate").Str, 0; template != "" && i < 2; i++ {
			d.mustInvoke(c, "schedule", strings.Replace(template, "<aws.events.event.json>", `{"id": "e1", "source": "shop", "detail": {"n": 6}}`, 1))
		}
	}
	eventually(c.T, "the runs end", func() bool {
		return c.get("/v1/runs?workflow=from-queue&status=succeeded,failed").Get("items.#").Int() == 6
	})
	all := c.get("/v1/runs?workflow=from-queue")
	c.expect(all, "items.#.output", `[["event",null,6],["queue",null,5],["queue","a",3],null,["queue","b",4],["queue","a",1]]`)
	poisoned := all.Get(`items.#(status=="failed")`)
	c.expect(poisoned, "[input,error.category]", `["poison","bad_request"]`)
	c.send(http.StatusUnprocessableEntity, "POST", "/v1/runs/"+poisoned.Get("id").Str+"/replay", "{}")
	c.send(http.StatusAccepted, "POST", "/v1/runs/"+poisoned.Get("id").Str+"/replay", `{"input": {"n": 2}}`)
	c.expect(c.await(poisoned.Get("id").Str, "succeeded"), "output", `["queue","a",2]`)
}

func (d *deployment) awsActions(c client) {
	queues := sqs.NewFromConfig(d.account)
	outbox := need(queues.CreateQueue(c.Context(), &sqs.CreateQueueInput{QueueName: new("outbox.fifo"), Attributes: fifo})).QueueUrl
	need(sns.NewFromConfig(d.account).CreateTopic(c.Context(), &sns.CreateTopicInput{Name: new("news")}))
	need(s3.NewFromConfig(d.account, func(o *s3.Options) { o.UsePathStyle = true }).CreateBucket(c.Context(), &s3.CreateBucketInput{Bucket: new("reports")}))
	run := c.start("to-aws", "{}")
	c.expect(c.await(run, "succeeded"), "output", `[{"n":1},"not_found"]`)
	c.expect(c.get("/v1/runs/"+run+"/steps"), "items.#.effect.mode", `["key","none","none","key","safe","key","safe"]`)
	c.expect(c.send(http.StatusOK, "POST", "/v1/runs/"+run+"/replay", `{"from": "start", "preview": true}`), "repeats", `["topic","bus"]`)
	got := need(queues.ReceiveMessage(c.Context(), &sqs.ReceiveMessageInput{QueueUrl: outbox, MessageAttributeNames: []string{"All"}})).Messages
	if len(got) != 1 || *got[0].Body != `{"n":1}` || *got[0].MessageAttributes["size"].DataType != "Number" {
		c.Errorf("the queue has %+v", got)
	}
}

func TestALaptopReadsAQueueInOrder(t *testing.T) {
	endpoint := testtools.Moto(t)
	for _, variable := range testtools.AWSEnv(endpoint) {
		if name, value, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, value)
		}
	}
	queues := sqs.NewFromConfig(testtools.AWSConfig(endpoint))
	inbox := need(queues.CreateQueue(t.Context(), &sqs.CreateQueueInput{QueueName: new("inbox.fifo"), Attributes: fifo})).QueueUrl
	for n := range 3 {
		body := fmt.Sprintf(`{"n": %d}`, n)
		need(queues.SendMessage(t.Context(), &sqs.SendMessageInput{QueueUrl: inbox, MessageBody: &body, MessageGroupId: new("a"), MessageDeduplicationId: new(strconv.Itoa(n))}))
	}
	address, _ := serveLocally(t, writeProject(t), "", t.TempDir(), func(config *local.Config) { config.Queues = true })
	c := client{T: t, url: address}
	eventually(t, "three runs", func() bool { return c.get("/v1/runs?status=succeeded").Get("items.#.output.2").Raw == "[2,1,0]" })
	eventually(t, "the messages are deleted", func() bool {
		counts := need(queues.GetQueueAttributes(t.Context(), &sqs.GetQueueAttributesInput{QueueUrl: inbox, AttributeNames: []types.QueueAttributeName{"All"}})).Attributes
		return counts["ApproximateNumberOfMessagesNotVisible"] == "0"
	})
}
