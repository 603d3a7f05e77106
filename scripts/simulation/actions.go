package simulation

import (
	"slices"

	"github.com/reprise/reprise/shared/workflow"
)

const (
	service = "https://upstream.test/"
	goNode  = "upstream"
)

// subjectAt says where each kind of request tells the upstream what it is about: the item, and for
// a step with a business key, the order.
var subjectAt = map[workflow.Kind][]string{
	workflow.HTTP:   {"query", "about"},
	workflow.Slack:  {"text"},
	workflow.Email:  {"subject"},
	workflow.Lambda: {"payload", "about"},
	workflow.Uses:   {"about"},
}

func (a *author) action(id string, at *site) object {
	subject := "it"
	if at.inItem {
		subject = "${{ item }}"
	}
	step := object{"id": id, "timeout": pick(a.dice, "5s", "30s"), "retry": object{
		"attempts": pick(a.dice, 1, 1, 2, 3), "delay": pick(a.dice, 1, 2, 2, 400), "jitter": pick(a.dice, "small", "full", "none"),
	}}
	if a.long {
		step["retry"] = object{"attempts": 11, "max_delay": 10}
	}
	switch draw := a.IntN(100); {
	case draw < 10:
		step["http"] = object{"url": service, "query": object{"about": subject}}
	case draw < 13:
		step["slack"] = object{"webhook": service, "text": subject}
	case draw < 17:
		step["memory"] = object{"op": pick(a.dice, "add", "set"), "key": subject, "value": id}
	case draw < 20:
		step["dead_letter"] = object{"reason": "for review"}
	default:
		a.write(step, subject, at)
		at.writes = append(slices.Clip(at.writes), id)
	}
	return step
}

func (a *author) write(step object, subject string, at *site) {
	settings, undoing := object{"mode": "key"}, a.undoes
	if at.onPath {
		undoing = 0.6
	}
	switch {
	case len(at.writes) > 0 && a.chance(undoing):
		step["undoes"] = pick(a.dice, at.writes...)
	case a.name != handlerWorkflow && a.chance(a.businessKeys):
		subject = "${{ input.order }} " + subject
		settings["key"], settings["ttl"] = subject, pick(a.dice, "30d", "30d", "1h")
	}
	kind := pick(a.dice, workflow.HTTP, workflow.HTTP, workflow.HTTP, workflow.HTTP, workflow.Email, workflow.Lambda, workflow.Uses)
	switch kind {
	case workflow.Email:
		step["email"] = object{"from": "shop@example.com", "to": "customer@example.com", "subject": subject, "text": "Hello"}
	case workflow.Lambda:
		step["lambda"] = object{"function": "upstream", "payload": object{"about": subject}}
	case workflow.Uses:
		step["uses"], step["with"] = goNode, object{"about": subject}
	default:
		request := object{"method": "POST", "url": service, "query": object{"about": subject}}
		if a.chance(0.3) {
			request["body"] = object{"read": a.reading(*at)}
		}
		step["http"] = request
	}
	switch {
	case kind == workflow.Email || a.chance(0.3):
		if settings["mode"] = "none"; a.chance(0.5) {
			settings["check"] = object{"url": service + "${{ step.key }}"}
		}
	case a.chance(a.changes):
		settings["mode"] = byVersion{"key", "none"}
	case a.chance(0.4):
		settings["window"] = "5m"
	}
	step["idempotency"] = settings
}
