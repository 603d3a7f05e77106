// Package triggers lists the triggers.
package triggers

import (
	"github.com/reprise/reprise/functions/triggers/busevent"
	"github.com/reprise/reprise/functions/triggers/queue"
	"github.com/reprise/reprise/functions/triggers/schedule"
	"github.com/reprise/reprise/functions/triggers/webhook"
	"github.com/reprise/reprise/shared/trigger"
)

// All lists the triggers in the manual's order. The parser, the editor schema, the API and the
// stack learn of a trigger from here.
var All = trigger.Specs{
	webhook.Spec,
	schedule.Spec,
	queue.Spec,
	busevent.Spec,
}
