package infra

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsdynamodb"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslogs"
	"github.com/aws/aws-cdk-go/awscdk/v2/awss3"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssecretsmanager"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssqs"

	"github.com/reprise/reprise/shared/ledger/dynamo"
)

func (d *deployment) addStorage() {
	text := func(name string) *awsdynamodb.Attribute {
		return &awsdynamodb.Attribute{Name: &name, Type: awsdynamodb.AttributeType_STRING}
	}
	d.Table = awsdynamodb.NewTable(d.Construct, new("Ledger"), &awsdynamodb.TableProps{
		PartitionKey: text(dynamo.PartitionKey), SortKey: text(dynamo.SortKey), TimeToLiveAttribute: new(dynamo.TimeToLive),
		BillingMode:                      awsdynamodb.BillingMode_PAY_PER_REQUEST,
		PointInTimeRecoverySpecification: &awsdynamodb.PointInTimeRecoverySpecification{PointInTimeRecoveryEnabled: new(true)},
		RemovalPolicy:                    awscdk.RemovalPolicy_RETAIN,
	})
	for _, index := range dynamo.Indexes {
		d.Table.AddGlobalSecondaryIndex(&awsdynamodb.GlobalSecondaryIndexProps{
			IndexName: &index.Name, PartitionKey: text(index.PartitionKey), SortKey: text(index.SortKey),
			ProjectionType: awsdynamodb.ProjectionType_KEYS_ONLY,
		})
	}

	d.Bucket = awss3.NewBucket(d.Construct, new("Values"), &awss3.BucketProps{
		BlockPublicAccess: awss3.BlockPublicAccess_BLOCK_ALL(), Encryption: awss3.BucketEncryption_S3_MANAGED, EnforceSSL: new(true),
		RemovalPolicy: awscdk.RemovalPolicy_RETAIN,
		// The console follows a redirect to a signed link, and a browser then sends the origin `null`.
		Cors: &[]*awss3.CorsRule{{AllowedMethods: &[]awss3.HttpMethods{awss3.HttpMethods_GET}, AllowedOrigins: &[]*string{new("*")}}},
	})
	suppress(d.Bucket, map[string]string{
		"AwsSolutions-S1": "Only the functions reach the bucket, and the API's access log shows who asked for a value.",
	})

	d.undelivered = awssqs.NewQueue(d.Construct, new("Undelivered"), &awssqs.QueueProps{
		RetentionPeriod: awscdk.Duration_Days(new(14.0)), Encryption: awssqs.QueueEncryption_SQS_MANAGED, EnforceSSL: new(true),
	})
	suppress(d.undelivered, map[string]string{"AwsSolutions-SQS3": "This is itself the queue for what could not be delivered."})
}

// sealKey is kept as long as the ledger is, whose sensitive outputs cannot be read without it.
// Its name holds the stack's id, which leaves the name free for a stack that is made again.
func (d *deployment) sealKey() (name string) {
	name = d.name + "/seal-key/" + *(*awscdk.Fn_Split(new("/"), awscdk.Aws_STACK_ID(), new(3.0)))[2]
	key := awssecretsmanager.NewCfnSecret(d.Construct, new("SealKey"), &awssecretsmanager.CfnSecretProps{
		Name:                 &name,
		Description:          new("Seals the outputs of Reprise's sensitive steps. Changing it makes those of earlier runs unreadable."),
		GenerateSecretString: &awssecretsmanager.CfnSecret_GenerateSecretStringProperty{PasswordLength: new(64.0), ExcludePunctuation: true},
	})
	// If the deploy that made it is rolled back, the next one needs the name.
	key.ApplyRemovalPolicy(awscdk.RemovalPolicy_RETAIN_ON_UPDATE_OR_DELETE, nil)
	suppress(key, map[string]string{"AwsSolutions-SMG4": "A new key could not open what kept runs have sealed."})
	return name
}

// logGroup has CloudFormation choose the name if that is nil.
func (d *deployment) logGroup(id string, name *string) awslogs.LogGroup {
	return awslogs.NewLogGroup(d.Construct, &id, &awslogs.LogGroupProps{LogGroupName: name, Retention: d.props.LogRetention, RemovalPolicy: awscdk.RemovalPolicy_DESTROY})
}
