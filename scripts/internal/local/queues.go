package local

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"github.com/reprise/reprise/functions/triggers/queue"
	"github.com/reprise/reprise/shared/sqsqueue"
	"github.com/reprise/reprise/shared/workflow"
)

// poll does on a laptop what Lambda does on AWS: it reads one batch of a queue, and deletes each message once its run is stored.
func (s *Server) poll(ctx context.Context, client *sqs.Client, workflow, arn string) error {
	source, err := sqsqueue.Parse(arn)
	if err != nil {
		return err
	}
	url, inRegion := new(source.URL()), func(options *sqs.Options) { options.Region = source.Region }
	const group = types.MessageSystemAttributeNameMessageGroupId
	batch, err := client.ReceiveMessage(ctx, &sqs.ReceiveMessageInput{
		QueueUrl: url, MaxNumberOfMessages: 10, WaitTimeSeconds: 20, MessageSystemAttributeNames: []types.MessageSystemAttributeName{group},
	}, inRegion)
	if err != nil {
		return err
	}
	messages := make([]queue.Message, len(batch.Messages))
	for i, message := range batch.Messages {
		messages[i] = queue.Message{ID: aws.ToString(message.MessageId), Group: message.Attributes[string(group)], Body: aws.ToString(message.Body)}
	}
	for i, stored := range (queue.Receiver{Runs: s.system.Runs, Log: s.log}).Receive(ctx, workflow, arn, messages) {
		if stored {
			_, undeleted := client.DeleteMessage(ctx, &sqs.DeleteMessageInput{QueueUrl: url, ReceiptHandle: batch.Messages[i].ReceiptHandle}, inRegion)
			err = cmp.Or(err, undeleted)
		}
	}
	return err
}

// readQueues keeps one reader for each queue of the current release, until the server ends.
func (s *Server) readQueues() {
	account, err := config.LoadDefaultConfig(s.life)
	if err != nil {
		s.report("read the AWS settings for --queues", err)
		return
	}
	client, readers := sqs.NewFromConfig(account), map[[2]string]context.CancelFunc{}
	for seen := (*workflow.Release)(nil); s.life.Err() == nil; _ = s.clock.Sleep(s.life, pollEvery) {
		release := s.project.release.Load()
		if release == seen {
			continue
		}
		seen = release
		byARN, own, err := queue.Sources(release.Plans(), release.Vars)
		if s.report("tell which queues to read", err); len(own) > 0 {
			s.project.say("only a deploy makes the queues of %s, so they are not read", strings.Join(own, ", "))
		}
		for source, stop := range readers {
			if byARN[source[0]] != source[1] {
				stop()
				delete(readers, source)
			}
		}
		for arn, name := range byARN {
			if source := [2]string{arn, name}; readers[source] == nil {
				var ctx context.Context
				ctx, readers[source] = context.WithCancel(s.life)
				s.workers.Go(func() { s.readQueue(ctx, client, name, arn) })
			}
		}
	}
}

func (s *Server) readQueue(ctx context.Context, client *sqs.Client, workflow, arn string) {
	// An emulator may answer at once, where SQS holds an empty answer back.
	for pause := time.Duration(0); s.clock.Sleep(ctx, pause) == nil && ctx.Err() == nil; {
		if err := s.poll(ctx, client, workflow, arn); err != nil && ctx.Err() == nil {
			s.report("read the queue "+arn, err)
			pause = 5 * time.Second
		} else {
			pause = 10 * time.Millisecond
		}
	}
}
