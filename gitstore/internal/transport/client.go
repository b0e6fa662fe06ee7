// Package transport speaks git's protocol to one branch of a remote, over the system's ssh or over HTTPS.
// It never waits for a person, gives up on a silent server, and explains each failure in plain words.
package transport

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/relic-sync/relic-sync/gitstore/internal/refs"
	"github.com/relic-sync/relic-sync/internal/model/brain"
)

var (
	// ErrMoved means that the branch was not where a push expected it.
	ErrMoved = refs.ErrMoved
	// ErrNeedsCredentials matches an HTTPS remote's refusal of missing or wrong credentials.
	ErrNeedsCredentials = errors.New("the remote wants credentials")
)

const (
	uploadPack  = "git-upload-pack"
	receivePack = "git-receive-pack"
	// bufferSize is the most that is read from or written to a server at once.
	bufferSize = 64 << 10
)

// Client talks to one remote. One goroutine at a time uses it.
type Client struct {
	// GreetingTimeout and TransferTimeout limit the server's silence before and after it has listed its branches.
	// The second is long because the last megabytes of a slow upload drain from buffers unseen.
	GreetingTimeout, TransferTimeout time.Duration

	// Branch is the ref to exchange, or "" for the remote's default branch.
	Branch string

	// Folder is where git's includeIf takes the clone to be; "" is the home folder.
	Folder string

	typed   Endpoint
	login   login
	holdOff *holdOff
	// routed is false until the routes are known, and after a failure, whose cure may be a change of configuration.
	routed          bool
	fetches, pushes route
	// dialer is that of the latest conversation.
	dialer dialer
	// listed is the branch as of the last listing; "" if there was none.
	listed string
	// spoke is when the last conversation ended.
	spoke time.Time
}

// dialer is SSH or HTTP.
type dialer interface {
	// dial starts a service on the server. The conversation ends when ctx does.
	dial(ctx context.Context, call call) (conversation, error)
	// quote makes the server's words safe to show.
	quote(text string) string
	// stranger reaches the same repository on the web, with no credentials.
	stranger(ctx context.Context) (*webDialer, error)
}

// call is what a conversation is for.
type call struct {
	service  string
	version2 bool
	silence  *watchdog
}

// conversation is a greeting from the server, then at most one request and its answer.
type conversation interface {
	// Read reads the greeting, and after send the answer.
	io.Reader
	// send may call write more than once.
	send(write func(io.Writer) error) error
	// close is told how the conversation went, and returns the best explanation of a failure.
	close(failure error) error
}

// New does no I/O. token is "TOKEN" or "USER:TOKEN", for HTTPS.
func New(address, token string) (*Client, error) {
	endpoint, err := Parse(address)
	if err != nil {
		return nil, err
	}
	return &Client{
		GreetingTimeout: 20 * time.Second, TransferTimeout: 2 * time.Minute,
		typed: endpoint, login: login{address, token}, holdOff: holdOffOf(endpoint.URL),
	}, nil
}

// Tip lists the remote's branches and fetches nothing.
func (c *Client) Tip(ctx context.Context) (brain.ID, error) {
	return c.Fetch(ctx, func(brain.ID) (*Download, error) { return nil, nil })
}

// session is a conversation whose failures to read or write can be told from those of the caller's callbacks.
type session struct {
	conversation
	silence *watchdog
	broken  error
}

func (s *session) Read(buffer []byte) (int, error) {
	s.silence.arm()
	defer s.silence.disarm()
	n, err := s.conversation.Read(buffer)
	if err != nil && !errors.Is(err, io.EOF) {
		s.broken = err
	}
	return n, err
}

// converse runs talk on a new conversation, and picks the cause of a failure from among its effects.
func (c *Client) converse(ctx context.Context, call call, talk func(*session) error) error {
	if err := cmp.Or(ctx.Err(), c.holdOff.check()); err != nil {
		return err
	}
	if !c.routed {
		c.findRoutes(ctx)
	}
	if c.dialer = c.fetches.dialer; call.service == receivePack {
		c.dialer = c.pushes.dialer
	}
	defer func() { c.spoke = time.Now() }()
	watched, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	call.silence = newWatchdog(c.GreetingTimeout, func() { cancel(errSilent) })
	defer call.silence.disarm()

	conversation, err := c.dialer.dial(watched, call)
	if err == nil {
		session := &session{conversation: conversation, silence: call.silence}
		if err = talk(session); err != nil && session.broken != nil {
			err = errCutOff
		}
		err = conversation.close(err)
	}
	c.holdOff.note(err)
	c.routed = err == nil || errors.Is(err, ErrMoved)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case watched.Err() != nil:
		return errSilent
	}
	return err
}

// watchdog calls expire when it has been armed for too long. It is armed only while we wait for the server,
// so neither a long transfer nor slow work on this side counts as silence.
type watchdog struct {
	mutex sync.Mutex
	limit time.Duration
	timer *time.Timer
}

func newWatchdog(limit time.Duration, expire func()) *watchdog {
	timer := time.AfterFunc(time.Hour, expire)
	timer.Stop()
	return &watchdog{limit: limit, timer: timer}
}

func (w *watchdog) setLimit(limit time.Duration) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.limit = limit
}

func (w *watchdog) arm() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.timer.Reset(w.limit)
}

func (w *watchdog) disarm() { w.timer.Stop() }
