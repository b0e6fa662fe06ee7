// Package control gets a command's work done by the brain's one writer: by the running service, through a socket
// that only the user can open, or else in this process under the brain's lock.
package control

import (
	"cmp"
	"context"
	"time"

	"github.com/relic-sync/relic-sync/internal/engine"
	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/engine/event"
	"github.com/relic-sync/relic-sync/internal/engine/remotes"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/memo"
	"github.com/relic-sync/relic-sync/internal/platform/asof"
	"github.com/relic-sync/relic-sync/internal/platform/memory"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// Op is what a Request asks for.
type Op string

// The operations, each a method of engine.Engine.
const (
	Init         Op = "init"
	Capture      Op = "capture"
	Sync         Op = "sync"
	Amend        Op = "amend"
	Rebuild      Op = "rebuild"
	AddRemote    Op = "add remote"
	RemoveRemote Op = "remove remote"
	AllowSecrets Op = "allow secrets"
	// An earlier release's service refuses these two. It would take "pause" for release.
	Pause    Op = "pause the guard"
	EndPause Op = "resume the guard"

	// Withhold is refused by an earlier release's service too.
	Withhold Op = "withhold versions"

	// InitShared is Init with a shared remote, which an earlier release's service would take for the brain's own.
	InitShared Op = "join a shared remote"

	// The service answers these itself.
	report  Op = "report"
	release Op = "pause"
	// leave is release for good, which an earlier release refuses.
	leave Op = "leave the brain"
	// remember is for Remember. An earlier release refuses it.
	remember Op = "remember"
	// settle is for Settle. An earlier release refuses it.
	settle Op = "settle"
)

// unknownOp starts the answer, of every release, to an Op that it lacks.
const unknownOp = "the running service does not know how to "

// Request is one piece of work, with the field that its Op needs.
type Request struct {
	Op           Op                 `json:"op"`
	Setup        engine.Setup       `json:"setup,omitzero"`
	Amendment    amend.Amendment    `json:"amendment,omitzero"`
	Connection   remotes.Connection `json:"connection,omitzero"`
	Remote       string             `json:"remote,omitempty"`
	Length       time.Duration      `json:"length,omitempty"`
	Fingerprints []string           `json:"fingerprints,omitempty"`
	Paths        []string           `json:"paths,omitempty"`
	Note         memo.Note          `json:"note,omitzero"`
	// AsOf is when a Sync of several brains began, which then share one listing of a remote.
	AsOf time.Time `json:"as_of,omitzero"`
}

// Observer is told what happens while a request is carried out. Either field may be nil.
type Observer struct {
	Event    func(event.Event)
	Progress brain.Progress
}

// Tell passes on an event that has something to say.
func (o Observer) Tell(e event.Event) {
	if o.Event != nil && e.Text != "" {
		o.Event(e)
	}
}

// Live is what only a running service knows.
type Live struct {
	// Watching is false while the service is starting.
	Watching bool   `json:"watching"`
	Version  string `json:"version"`
	// Brain is the folder that it watches.
	Brain string `json:"brain"`
	// Process is the process id of the service for all brains.
	Process int `json:"process,omitempty"`
	// Settled has, from that service, the ids of the brains for which Settle would find nothing to do.
	Settled []string `json:"settled,omitempty"`
	// Polling says why the folder is polled rather than watched, if it is.
	Polling string      `json:"polling,omitempty"`
	Notes   state.Notes `json:"notes"`
}

func perform(ctx context.Context, opened *engine.Engine, request Request, observer Observer) error {
	defer opened.Events.Subscribe(observer.Tell)()
	switch request.Op {
	case Init, InitShared:
		return memory.InBulk(func() error { return opened.Init(ctx, request.Setup, observer.Progress) })
	case Capture:
		return opened.Capture(observer.Progress)
	case Sync:
		return opened.Sync(asof.With(ctx, request.AsOf), observer.Progress)
	case Amend:
		return opened.Amend(request.Amendment, observer.Progress)
	case remember:
		limited, cancel := context.WithTimeout(ctx, SettleTime)
		defer cancel()
		return opened.Remember(limited, request.Note)
	case Pause:
		return opened.Pause(request.Length, observer.Progress)
	case EndPause:
		return opened.EndPause(request.Amendment, observer.Progress)
	case Rebuild:
		return memory.InBulk(func() error { return opened.Rebuild(observer.Progress) })
	case AddRemote:
		return opened.AddRemote(ctx, request.Connection, observer.Progress)
	case RemoveRemote:
		return opened.RemoveRemote(ctx, request.Remote)
	case Withhold:
		return opened.WithholdVersions(ctx, request.Remote, request.Paths, observer.Progress)
	case AllowSecrets:
		return opened.AllowSecrets(request.Fingerprints)
	}
	return brain.NewProblem(brain.ServiceFault, "", unknownOp+string(request.Op), "restart it, so that it is this version")
}

// envelope is the one message that a command sends.
type envelope struct {
	Request
	// Brain is where the command found the brain, which may have moved since the service started.
	Brain string `json:"brain"`
}

// frame is one message from the service. The last has Done set.
type frame struct {
	Event    *event.Event `json:"event,omitempty"`
	Progress *progress    `json:"progress,omitempty"`
	Live     *Live        `json:"live,omitempty"`
	Done     bool         `json:"done,omitempty"`
	// Retry means that nothing was done, and the request should be sent again.
	Retry bool     `json:"retry,omitempty"`
	Error *failure `json:"error,omitempty"`
}

type progress struct {
	Step  string `json:"step"`
	Done  int    `json:"done"`
	Total int    `json:"total"`
}

// failure is a brain.Problem on the socket. Every release reads and writes Text and Kind.
type failure struct {
	brain.Problem
	Text string `json:"text"`
}

func failureOf(err error) *failure {
	if err == nil {
		return nil
	}
	return &failure{brain.ProblemOf(err), err.Error()}
}

func (f *failure) err() error {
	if f == nil {
		return nil
	}
	f.Message, f.Cause = f.Text, cmp.Or(f.Cause, f.Text)
	return f.Problem
}
