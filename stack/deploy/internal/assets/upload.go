package assets

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"kube-aws/stack/deploy/internal/awsapi"
)

// Asset is an object to upload.
type Asset struct {
	Key     string
	Content []byte
	Secret  bool
}

// Upload writes, in parallel, those assets under prefix that the bucket lacks, and counts them.
// An asset's key holds the hash of its content, so one that is there is right.
func (b *Bucket) Upload(ctx context.Context, prefix string, assets []Asset) (int, error) {
	present, err := b.List(ctx, prefix+"/")
	if err != nil {
		return 0, err
	}
	sizes := make(map[string]int64, len(present))
	for _, object := range present {
		sizes[object.Key] = object.Size
	}
	var uploaded atomic.Int32
	err = awsapi.Each(ctx, assets, func(ctx context.Context, asset Asset) error {
		if size, ok := sizes[asset.Key]; ok && size == int64(len(asset.Content)) {
			if right, err := b.rightlyEncrypted(ctx, asset); right || err != nil {
				return err
			}
		}
		uploaded.Add(1)
		return b.Put(ctx, asset)
	})
	return int(uploaded.Load()), err
}

// rightlyEncrypted notices a secret that was stored before kmsKeyArn was what it is now.
func (b *Bucket) rightlyEncrypted(ctx context.Context, asset Asset) (bool, error) {
	if !asset.Secret {
		return true, nil
	}
	var out *s3.HeadObjectOutput
	err := b.read(ctx, asset.Key, func() (err error) {
		out, err = b.client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &b.Name, Key: &asset.Key, ExpectedBucketOwner: b.owner})
		return err
	})
	if err != nil {
		return false, fmt.Errorf("could not look at %s: %w", b.URI(asset.Key), err)
	}
	stored := aws.ToString(out.SSEKMSKeyId) // always a key's ARN, never an alias
	return stored == b.kmsKey || stored != "" && strings.Contains(b.kmsKey, ":alias/"), nil
}
