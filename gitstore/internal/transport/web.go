package transport

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"mime"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"
)

// maxBuffered is the size up to which a request is sent with its length, since some proxies refuse chunks.
const maxBuffered = 1 << 20

// webDialer speaks git's smart HTTP protocol.
type webDialer struct {
	remote *url.URL
	base   *url.URL // remote, or where it redirects to
	keys   *keyring // nil to stay anonymous
	git    userGit
	client *http.Client
	// unread names a file of certificates that is set but cannot be used.
	unread string
	// status is that of the latest answer.
	status int
}

func (d *webDialer) quote(text string) string {
	if d.keys == nil {
		return quote(text)
	}
	longestFirst := func(a, b string) int { return len(b) - len(a) }
	return quote(text, slices.SortedFunc(maps.Keys(d.keys.secrets), longestFirst)...)
}

func (d *webDialer) dial(ctx context.Context, call call) (conversation, error) {
	if d.client == nil {
		d.client, d.unread = newHTTPClient(ctx, d.remote, d.git)
	}
	c := &webConversation{ctx: ctx, dialer: d, call: call, body: http.NoBody}
	if err := c.exchange(nil); err != nil {
		return nil, c.close(err)
	}
	return c, nil
}

type webConversation struct {
	ctx    context.Context
	dialer *webDialer
	call   call
	body   io.ReadCloser
	// endUpload, if set, stops the request's writer and returns a failure of its own.
	// A server may start its answer while the upload still runs.
	endUpload func() error
}

func (c *webConversation) Read(buffer []byte) (int, error) { return c.body.Read(buffer) }

func (c *webConversation) send(write func(io.Writer) error) error {
	c.drain()
	return c.exchange(write)
}

// drain reads on to the end of the answer, so that its connection can be used again.
func (c *webConversation) drain() {
	c.call.silence.arm()
	defer c.call.silence.disarm()
	_, _ = io.CopyN(io.Discard, c.body, 4<<10)
	_ = c.body.Close()
	c.body = http.NoBody
}

func (c *webConversation) stopUpload() error {
	end := c.endUpload
	if c.endUpload = nil; end == nil {
		return nil
	}
	return end()
}

func (c *webConversation) close(failure error) error {
	failure = cmp.Or(c.stopUpload(), failure)
	if failure == nil || errors.Is(failure, ErrMoved) {
		c.drain()
		return failure
	}
	_ = c.body.Close()
	// Start afresh: the connection may have died in a sleep, and the cure may be a change of configuration.
	c.dialer.client.CloseIdleConnections()
	c.dialer.client, c.dialer.base = nil, c.dialer.remote
	return failure
}

// exchange asks for the greeting (write is nil) or sends a request, signing in if the server insists.
func (c *webConversation) exchange(write func(io.Writer) error) error {
	keys := c.dialer.keys
	candidates := slices.Values([]credential{{}})
	if keys != nil && isPrivate(c.dialer.base) {
		candidates = keys.candidates(c.ctx)
	}
	var refusal error
	for candidate := range candidates {
		response, err := c.roundTrip(candidate, write)
		if err != nil {
			return err
		}
		if c.body, c.dialer.status = response.Body, response.StatusCode; response.StatusCode == http.StatusOK {
			return c.accept(response, candidate, write == nil)
		}
		if wait := retryAfter(response); wait > 0 {
			return busyError{c.dialer.base.Host, time.Now().Add(wait)}
		}
		c.call.silence.arm()
		failure := c.dialer.explainStatus(response, candidate)
		c.drain()
		switch response.StatusCode {
		case http.StatusUnauthorized:
			if keys != nil {
				keys.rejected(c.ctx, candidate)
			}
		case http.StatusForbidden, http.StatusNotFound:
			// Another account may have access. But a server that did not ask for credentials gets none.
			if candidate.anonymous() {
				return failure
			}
		default:
			return failure
		}
		if refusal == nil || errors.Is(refusal, errNoToken) {
			refusal = failure
		}
	}
	return refusal
}

func (c *webConversation) accept(response *http.Response, signedIn credential, isGreeting bool) error {
	want := "application/x-" + c.call.service + "-result"
	if isGreeting {
		want = "application/x-" + c.call.service + "-advertisement"
	}
	if kind, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type")); kind != want {
		return errNotGit
	}
	if c.dialer.keys != nil {
		c.dialer.keys.accepted(c.ctx, signedIn)
	}
	if final := *response.Request.URL; isGreeting && response.Request.Response != nil {
		var found bool
		if final.Path, found = strings.CutSuffix(final.Path, "/info/refs"); !found {
			return errNotGit
		}
		final.RawPath, final.RawQuery, final.User = "", "", nil
		c.dialer.base = &final
	}
	return nil
}

func (c *webConversation) roundTrip(signIn credential, write func(io.Writer) error) (*http.Response, error) {
	if err := c.stopUpload(); err != nil {
		return nil, err
	}
	method, address := http.MethodGet, c.dialer.base.JoinPath("info/refs").String()+"?service="+c.call.service
	var body io.Reader
	if write != nil {
		method, address = http.MethodPost, c.dialer.base.JoinPath(c.call.service).String()
		body, c.endUpload = c.stream(write)
	}
	request, err := http.NewRequestWithContext(c.ctx, method, address, body)
	if err != nil {
		return nil, errMalformed
	}
	c.setHeaders(request, signIn)
	c.call.silence.arm()
	response, err := c.dialer.client.Do(request)
	c.call.silence.disarm()
	if err != nil {
		return nil, cmp.Or(c.stopUpload(), c.dialer.explainFailure(err))
	}
	return response, nil
}

func (c *webConversation) setHeaders(request *http.Request, signIn credential) {
	// Some hosts serve the protocol only to a client whose name starts with "git/".
	request.Header.Set("User-Agent", "git/2.0 (relic-sync)")
	request.Header.Set("Cache-Control", "no-cache")
	if request.Method == http.MethodPost {
		request.Header.Set("Content-Type", "application/x-"+c.call.service+"-request")
		request.Header.Set("Accept", "application/x-"+c.call.service+"-result")
	}
	if c.call.version2 {
		request.Header.Set("Git-Protocol", "version=2")
	}
	if !signIn.anonymous() {
		request.Header.Set("Authorization", "Basic "+signIn.basic())
	}
}

// stream turns write into a request body. finish ends it, and returns a failure of write's own.
func (c *webConversation) stream(write func(io.Writer) error) (body io.Reader, finish func() error) {
	reader, writer := io.Pipe()
	done := make(chan error, 1)
	go func() {
		buffered := bufio.NewWriterSize(writer, bufferSize)
		err := write(buffered)
		if err == nil {
			err = buffered.Flush()
		}
		writer.CloseWithError(err)
		done <- err
	}()
	finish = func() error {
		reader.CloseWithError(errCutOff)
		if err := <-done; !errors.Is(err, errCutOff) {
			return err
		}
		return nil
	}
	start, err := io.ReadAll(io.LimitReader(reader, maxBuffered))
	if err == nil && len(start) < maxBuffered {
		return bytes.NewReader(start), finish
	}
	whole := io.MultiReader(bytes.NewReader(start), reader)
	return readerFunc(func(buffer []byte) (int, error) {
		c.call.silence.disarm()
		defer c.call.silence.arm()
		return whole.Read(buffer)
	}), finish
}

// isPrivate reports whether nobody on the way can read what is sent to address.
func isPrivate(address *url.URL) bool {
	ip, err := netip.ParseAddr(address.Hostname())
	return address.Scheme == "https" || address.Hostname() == "localhost" || err == nil && ip.IsLoopback()
}
