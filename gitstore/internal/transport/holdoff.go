package transport

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

// maxHoldOff keeps a wrong header from stopping a remote for days. A server that means it will say so again.
const maxHoldOff = time.Hour

// busyError is a server's request to be left alone.
type busyError struct {
	host  string
	until time.Time
}

func (e busyError) Error() string {
	return fmt.Sprintf("%s is busy, and asked for no requests until %s: your changes are safe here, and go with the first sync after that",
		e.host, e.until.Format(time.TimeOnly))
}

// RetryAt is when the server takes requests again.
func (e busyError) RetryAt() time.Time { return e.until }

// retryAfter returns the wait that a response asks for, or 0. GitHub's rate limits answer 403.
func retryAfter(response *http.Response) time.Duration {
	if code := response.StatusCode; code != http.StatusTooManyRequests && code != http.StatusServiceUnavailable && code != http.StatusForbidden {
		return 0
	}
	value := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil || errors.Is(err, strconv.ErrRange) {
		return min(max(time.Duration(seconds)*time.Second, time.Second), maxHoldOff) //nolint:gosec // It has 31 bits.
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	// The server's clock may differ from ours.
	now, err := http.ParseTime(response.Header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return min(max(until.Sub(now), time.Second), maxHoldOff)
}

// holdOff is the latest such request of one repository, for all its clients in this process.
type holdOff struct{ asked atomic.Pointer[busyError] }

// holdOffs has a *holdOff for each address.
var holdOffs sync.Map

func holdOffOf(address string) *holdOff {
	known, _ := holdOffs.LoadOrStore(address, &holdOff{})
	return known.(*holdOff)
}

// check goes by both clocks, since one stops during sleep and the other can be set back.
func (h *holdOff) check() error {
	if busy, now := h.asked.Load(), time.Now(); busy != nil && now.Before(busy.until) && now.Round(0).Before(busy.until) {
		return *busy
	}
	return nil
}

func (h *holdOff) note(err error) {
	if busy, is := errors.AsType[busyError](err); is {
		h.asked.Store(&busy)
	}
}
