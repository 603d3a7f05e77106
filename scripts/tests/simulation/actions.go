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

func (a *author) retry() object {
	policy := object{"attempts": pick(a.dice, 1, 1, 2, 3), "delay": pick(a.dice, 1, 2, 2, 400), "jitter": pick(a.dice, "small", "full", "none")}
	if a.chance(0.2) {
		policy["when"] = pick(a.dice, []any{"rate_limited"}, []any{"timeout", 429}, []any{"unavailable", "network"})
	}
	return policy
}

// policies begins an action. One with no `retry` of its own takes that of `defaults`.
func (a *author) policies(id string) object {
	step := object{"id": id, "timeout": pick(a.dice, "5s", "30s")}
	if a.long {
		step["retry"] = object{"attempts": 11, "max_delay": 10}
	} else if a.chance(0.65) {
		step["retry"] = a.retry()
	}
	return step
}

func (a *author) read(id string, at *site) object {
	step := a.policies(id)
	step["http"] = object{"url": service, "query": object{"about": at.subject()}}
	at.reads = append(slices.Clip(at.reads), id)
	return step
}

func (a *author) action(id string, at *site) object {
	if a.chance(0.08) {
		return a.read(id, at)
	}
	step := a.policies(id)
	switch draw := a.IntN(100); {
	case draw < 3:
		step["slack"] = object{"webhook": service, "text": at.subject()}
	case draw < 7:
		step["memory"] = object{"op": pick(a.dice, "add", "set"), "key": at.subject(), "value": id}
	case draw < 10:
		step["dead_letter"] = object{"reason": "for review"}
	default:
		a.write(step, at)
		at.writes = append(slices.Clip(at.writes), id)
	}
	return step
}

func (a *author) write(step object, at *site) {
	subject, settings, undoing := at.subject(), object{}, a.undoes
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
	if a.name == calledWorkflow && settings["key"] == nil {
		subject = "${{ input['for'] }} " + subject
	}
	kind := pick(a.dice, workflow.HTTP, workflow.HTTP, workflow.HTTP, workflow.HTTP, workflow.Email, workflow.Lambda, workflow.Uses)
	switch kind {
	case workflow.Email:
		step["email"] = object{"from": "shop@example.com", "to": "customer@example.com", "subject": subject, "text": "Hello"}
	case workflow.Lambda:
		step["lambda"] = object{"function": "upstream", "payload": object{"about": subject, "detail": a.detail(*at)}}
	case workflow.Uses:
		step["uses"], step["with"] = goNode, object{"about": subject, "detail": a.detail(*at)}
	default:
		method := pick(a.dice, "POST", "POST", "POST", "POST", "PUT")
		step["http"] = object{"method": method, "url": service, "query": object{"about": subject}, "body": object{"detail": a.detail(*at)}}
	}
	if a.chooseMode(kind, settings); len(settings) > 0 {
		step["idempotency"] = settings
	}
}

// detail is the part of a request that a replay may change, though the request is about the same thing.
func (a *author) detail(at site) any {
	switch draw := a.IntN(10); {
	case draw < 3:
		return a.reading(at)
	case draw < 4 && at.inItem:
		return "${{ item }}"
	case draw < 5 && a.name != handlerWorkflow:
		return "${{ input.flag }}"
	case a.chance(a.changes):
		return byVersion{"old", "new"}
	}
	return "fixed"
}

// chooseMode leaves many writes bare, and so with an upstream that ignores keys.
func (a *author) chooseMode(kind workflow.Kind, settings object) {
	switch {
	case kind == workflow.Email || a.chance(0.2):
		if settings["mode"] = "none"; a.chance(0.5) {
			settings["check"] = object{"url": service + "${{ step.key }}"}
		}
	case a.chance(a.changes):
		settings["mode"] = pick(a.dice, byVersion{"key", "none"}, byVersion{"careful", "key"}, byVersion{"key", "careful"}, byVersion{"none", "careful"})
	case a.chance(0.1):
		settings["mode"], settings["check"] = "careful", object{"url": service + "${{ step.key }}"}
	case a.chance(0.4):
	case a.chance(0.4):
		settings["mode"], settings["window"] = "key", "5m"
	default:
		settings["mode"] = "key"
	}
}
