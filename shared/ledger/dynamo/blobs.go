package dynamo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/reprise/reprise/shared/ledger/table"
)

// LinkLifetime is how long a link to a blob works.
const LinkLifetime = 5 * time.Minute

type objectClient interface {
	PutObject(context.Context, *s3.PutObjectInput, ...func(*s3.Options)) (*s3.PutObjectOutput, error)
	GetObject(context.Context, *s3.GetObjectInput, ...func(*s3.Options)) (*s3.GetObjectOutput, error)
	HeadObject(context.Context, *s3.HeadObjectInput, ...func(*s3.Options)) (*s3.HeadObjectOutput, error)
	ListObjectVersions(context.Context, *s3.ListObjectVersionsInput, ...func(*s3.Options)) (*s3.ListObjectVersionsOutput, error)
	DeleteObjects(context.Context, *s3.DeleteObjectsInput, ...func(*s3.Options)) (*s3.DeleteObjectsOutput, error)
}

// PutBlob implements table.Blobs.
func (s *Store) PutBlob(ctx context.Context, name string, data []byte) error {
	_, err := s.objects().PutObject(ctx, &s3.PutObjectInput{Bucket: &s.bucket, Key: &name, Body: bytes.NewReader(data)})
	return unavailable("store a blob", err)
}

// GetBlob implements table.Blobs. S3 admits that an object is missing only to a role with s3:ListBucket.
func (s *Store) GetBlob(ctx context.Context, name string) ([]byte, error) {
	object, err := s.objects().GetObject(ctx, &s3.GetObjectInput{Bucket: &s.bucket, Key: &name})
	if _, missing := errors.AsType[*types.NoSuchKey](err); missing {
		return nil, fmt.Errorf("%w: %s", table.ErrNoBlob, name)
	}
	if err != nil {
		return nil, unavailable("read a blob", err)
	}
	data, err := io.ReadAll(object.Body)
	if err = errors.Join(err, object.Body.Close()); err != nil {
		return nil, unavailable("read a blob", err)
	}
	return data, nil
}

// DeleteBlobs implements table.Blobs. The stack's bucket keeps no versions, but someone may turn them on.
func (s *Store) DeleteBlobs(ctx context.Context, prefix string) error {
	for {
		page, err := s.objects().ListObjectVersions(ctx, &s3.ListObjectVersionsInput{Bucket: &s.bucket, Prefix: &prefix})
		if err == nil && len(page.Versions)+len(page.DeleteMarkers) > 0 {
			err = s.deleteObjects(ctx, page)
		}
		if err != nil || !aws.ToBool(page.IsTruncated) {
			return unavailable("delete blobs", err)
		}
	}
}

func (s *Store) deleteObjects(ctx context.Context, page *s3.ListObjectVersionsOutput) error {
	var names []types.ObjectIdentifier
	for _, version := range page.Versions {
		names = append(names, types.ObjectIdentifier{Key: version.Key, VersionId: version.VersionId})
	}
	for _, marker := range page.DeleteMarkers {
		names = append(names, types.ObjectIdentifier{Key: marker.Key, VersionId: marker.VersionId})
	}
	reply, err := s.objects().DeleteObjects(ctx, &s3.DeleteObjectsInput{
		Bucket: &s.bucket, Delete: &types.Delete{Objects: names, Quiet: aws.Bool(true)},
	})
	if err == nil && len(reply.Errors) > 0 {
		first := reply.Errors[0]
		err = fmt.Errorf("S3 kept %d objects; %s: %s", len(reply.Errors), aws.ToString(first.Key), aws.ToString(first.Code))
	}
	return err
}

// LinkBlob implements table.Linker. It makes no request, so the blob may not exist.
func (s *Store) LinkBlob(ctx context.Context, name string) (string, error) {
	return s.link(ctx, &s3.GetObjectInput{Bucket: &s.bucket, Key: &name})
}

// BlobSize implements table.Downloads.
func (s *Store) BlobSize(ctx context.Context, name string) (int64, error) {
	object, err := s.objects().HeadObject(ctx, &s3.HeadObjectInput{Bucket: &s.bucket, Key: &name})
	if _, missing := errors.AsType[*types.NotFound](err); missing {
		return 0, fmt.Errorf("%w: %s", table.ErrNoBlob, name)
	}
	if err != nil {
		return 0, unavailable("find a blob", err)
	}
	return aws.ToInt64(object.ContentLength), nil
}

// LinkDownload implements table.Downloads. The signature covers the type and the disposition.
func (s *Store) LinkDownload(ctx context.Context, name, mediaType string) (string, error) {
	return s.link(ctx, &s3.GetObjectInput{
		Bucket: &s.bucket, Key: &name, ResponseContentType: &mediaType, ResponseContentDisposition: new("attachment"),
	})
}

func (s *Store) link(ctx context.Context, object *s3.GetObjectInput) (string, error) {
	request, err := s.presigner().PresignGetObject(ctx, object, s3.WithPresignExpires(LinkLifetime))
	if err != nil {
		return "", unavailable("sign a link to a blob", err)
	}
	return request.URL, nil
}
