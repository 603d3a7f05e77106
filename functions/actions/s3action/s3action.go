// Package s3action is the `s3` action: it gets, puts or deletes one object.
package s3action

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/reprise/reprise/functions/actions/internal/awscall"
	"github.com/reprise/reprise/functions/actions/internal/content"
	"github.com/reprise/reprise/functions/actions/internal/diagnose"
	"github.com/reprise/reprise/functions/actions/internal/settings"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/value"
)

// Node implements action.Node.
type Node struct {
	service      awscall.Service[*s3.Client]
	ledgerBucket string
}

// New returns a Node that calls load at its first attempt, and keeps off the ledger's bucket.
func New(load func(context.Context) (aws.Config, error), ledgerBucket string) *Node {
	return &Node{ledgerBucket: ledgerBucket, service: awscall.Service[*s3.Client]{Name: "S3", Load: load, New: func(config aws.Config) *s3.Client {
		return s3.NewFromConfig(config, func(options *s3.Options) {
			options.UsePathStyle = options.BaseEndpoint != nil // An emulator has no host for each bucket.
			options.RequestChecksumCalculation, options.DisableLogOutputChecksumValidationSkipped = aws.RequestChecksumCalculationWhenRequired, true
		})
	}}}
}

// object is what a step names.
type object struct {
	fields          settings.Fields
	op, bucket, key string
}

// Attempt implements action.Node.
func (n *Node) Attempt(ctx context.Context, request action.Request) (any, *action.Failure) {
	o, err := n.read(request)
	switch {
	case err != nil:
		return nil, diagnose.Unbuildable(err)
	case o.op == get:
		return n.get(ctx, request, o)
	case o.op == put:
		return n.put(ctx, request, o)
	}
	return nil, n.service.Call(ctx, request, func(ctx context.Context, client *s3.Client) error {
		_, err := client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &o.bucket, Key: &o.key})
		return err
	})
}

func (n *Node) read(request action.Request) (o object, err error) {
	if o.fields, err = settings.Read(request.Settings, known.Names()...); err != nil {
		return o, err
	}
	var badOp, badBucket, badKey error
	o.op, badOp = o.fields.Required("op")
	o.bucket, badBucket = o.fields.Required("bucket")
	o.key, badKey = o.fields.Required("key")
	switch err := errors.Join(badOp, badBucket, badKey); {
	case err != nil:
		return o, err
	case !slices.Contains(known.Get("op").Words, o.op):
		return o, errors.New("op must be get, put or delete")
	case !bucketName.MatchString(o.bucket):
		return o, errors.New("bucket is not the name of a bucket")
	case o.bucket == n.ledgerBucket:
		return o, errors.New("that bucket holds Reprise's own ledger, which no workflow may reach")
	}
	return o, nil
}

func (n *Node) get(ctx context.Context, request action.Request, o object) (any, *action.Failure) {
	var got *s3.GetObjectOutput
	var raw bytes.Buffer
	failed := n.service.Call(ctx, request, func(ctx context.Context, client *s3.Client) (err error) {
		if got, err = client.GetObject(ctx, &s3.GetObjectInput{Bucket: &o.bucket, Key: &o.key}); err != nil {
			return err
		}
		defer func() { _ = got.Body.Close() }()
		if size := aws.ToInt64(got.ContentLength); size <= limits.OutputBytes {
			raw.Grow(int(size) + bytes.MinRead)
			_, err = raw.ReadFrom(io.LimitReader(got.Body, limits.OutputBytes+1))
		}
		return err
	})
	if failed != nil {
		return nil, failed
	}
	body, err := content.Of(raw.Bytes(), aws.ToString(got.ContentType), o.fields["read"] == "file")
	if max(aws.ToInt64(got.ContentLength), int64(raw.Len())) > limits.OutputBytes {
		err = content.ErrTooLong
	}
	if err != nil {
		return nil, &action.Failure{Category: failure.TooLarge, Message: "the object cannot be kept: " + err.Error()}
	}
	return map[string]any{"body": body.Value, "type": aws.ToString(got.ContentType), "etag": aws.ToString(got.ETag)}, nil
}

func (n *Node) put(ctx context.Context, request action.Request, o object) (any, *action.Failure) {
	upload, err := o.upload()
	if err != nil {
		return nil, diagnose.Unbuildable(err)
	}
	var stored *s3.PutObjectOutput
	failed := n.service.Call(ctx, request, func(ctx context.Context, client *s3.Client) (err error) {
		stored, err = client.PutObject(ctx, &s3.PutObjectInput{Bucket: &o.bucket, Key: &o.key, Body: bytes.NewReader(upload.Data), ContentType: &upload.Type})
		return err
	})
	if failed != nil {
		return nil, failed
	}
	return map[string]any{"etag": aws.ToString(stored.ETag)}, nil
}

func (o object) upload() (settings.Upload, error) {
	switch body := o.fields["body"].(type) {
	case nil:
		return settings.Upload{}, errors.New("body is missing or null")
	case string, *value.File:
		return settings.ReadUpload("body", map[string]any{"file": body, "type": o.fields["type"]})
	default:
		data, badBody := settings.JSON("body", body)
		mediaType, badType := o.fields.Text("type")
		return settings.Upload{Type: cmp.Or(mediaType, "application/json"), Data: data}, errors.Join(badBody, badType)
	}
}
