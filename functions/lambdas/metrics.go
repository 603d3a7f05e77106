package lambdas

import (
	"github.com/reprise/reprise/functions/lambdas/awsenv"
	"github.com/reprise/reprise/shared/metrics"
)

// The `_aws` field of a log line in CloudWatch's Embedded Metric Format.
type (
	metadata struct {
		Timestamp         int64
		CloudWatchMetrics []directive
	}
	directive struct {
		Namespace  string
		Dimensions [][]string
		Metrics    []definition
	}
	definition struct {
		Name metrics.Name
		Unit string
	}
)

// Count logs a line from which CloudWatch makes a metric. The workflow may be empty.
func (h Host) Count(name metrics.Name, workflow string) {
	fields := []any{
		"_aws", metadata{h.Clock.Now().UnixMilli(), []directive{{
			awsenv.MetricNamespace, [][]string{{awsenv.MetricDimension}}, []definition{{name, "Count"}},
		}}},
		awsenv.MetricDimension, h.Settings.Deployment, string(name), 1,
	}
	if name == metrics.Outages {
		fields = append(fields, "service", workflow)
	} else if workflow != "" {
		fields = append(fields, "workflow", workflow)
	}
	h.Log.Info("metric", fields...)
}
