package transport

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// maxReport bounds the server's answer to a push.
const maxReport = 1 << 20

// PackWriter writes the pack of a push, and may be asked to more than once.
// With thin, the server takes deltas on objects that it already has.
type PackWriter func(w io.Writer, thin bool) error

// Push moves the branch from old to next, or fails with ErrMoved if it is not at old.
// The caller sees to it that next descends from old.
func (c *Client) Push(ctx context.Context, old, next brain.ID, writePack PackWriter) error {
	branch, err := c.branchToPush(ctx, old)
	if err != nil {
		return err
	}
	command := &packp.Command{Name: plumbing.ReferenceName(branch), Old: plumbing.Hash(old), New: plumbing.Hash(next)}
	err = c.converse(ctx, call{service: receivePack}, func(s *session) error { return c.upload(s, command, writePack) })
	if errors.Is(err, brain.RemoteRefused) {
		// Each host words a lost race in its own way, so ask where the branch is now.
		if tip, listErr := c.Tip(ctx); listErr == nil && tip != old {
			return ErrMoved
		}
	}
	if err == nil {
		c.listed = branch
	}
	return err
}

// branchToPush asks the fetching side if need be, since the pushing side does not tell what HEAD names.
func (c *Client) branchToPush(ctx context.Context, old brain.ID) (string, error) {
	if c.listed == "" {
		if tip, err := c.Tip(ctx); err != nil {
			return "", err
		} else if tip != old {
			return "", ErrMoved
		}
	}
	if c.listed == "" {
		return c.unbornBranch(ctx)
	}
	return c.listed, nil
}

func (c *Client) upload(s *session, command *packp.Command, writePack PackWriter) error {
	listing, err := c.readListing(s)
	if err != nil {
		return err
	}
	if listing.References[command.Name.String()] != command.Old {
		return ErrMoved
	}
	request := packp.NewReferenceUpdateRequest()
	request.Commands = []*packp.Command{command}
	request.Capabilities = agree(listing,
		[]capability.Capability{capability.ReportStatus},
		[]capability.Capability{capability.Sideband64k},
		[]capability.Capability{capability.Quiet})
	sendErr := s.send(func(w io.Writer) error {
		if err := request.Encode(w); err != nil {
			return err
		}
		return writePack(w, !listing.Capabilities.Supports("no-thin"))
	})
	// A server that stopped reading may have said why.
	if sendErr != nil && !errors.Is(sendErr, errCutOff) {
		return sendErr
	}
	return c.readReport(s, request.Capabilities)
}

// readReport takes nothing but an explicit "ok" for success.
func (c *Client) readReport(answer io.Reader, agreed *capability.List) error {
	var aside textTail
	text, readErr := io.ReadAll(io.LimitReader(c.mainBand(answer, agreed, &aside), maxReport))
	report := packp.NewReportStatus()
	if report.Decode(bytes.NewReader(text)) != nil || len(report.CommandStatuses) != 1 {
		switch {
		case aside.String() != "":
			return c.refusal(aside.String())
		case readErr != nil:
			return readErr
		}
		return errCutOff
	}
	if report.Error() == nil {
		return nil
	}
	reason := report.CommandStatuses[0].Status
	if report.UnpackStatus != "ok" {
		reason = report.UnpackStatus
	}
	return c.refusal(strings.TrimSpace(aside.String() + " (" + reason + ")"))
}

func (c *Client) refusal(reason string) error {
	if strings.Contains(reason, ".lock': File exists") {
		return fmt.Errorf("%w, or is locked by another push: %s", ErrMoved, c.dialer.quote(reason))
	}
	return refusedPush{brain.NewProblem(brain.RemoteRefused, "", "the server refused the push, saying "+c.dialer.quote(reason),
		"put that right on the server; the commits are safe here and will be pushed then"), reason}
}

// refusedPush keeps all of the server's words, which are not fit to show.
type refusedPush struct {
	brain.Problem
	said string
}

func (r refusedPush) Unwrap() error { return r.Problem }

// Mentions reports whether the server named this path or object, and not only a longer one.
func (r refusedPush) Mentions(name string) bool {
	const edge = `[\s"'` + "`" + `:,;()\[\]]`
	if !strings.Contains(r.said, name) {
		return false
	}
	found, _ := regexp.MatchString(`(^|`+edge+`)`+regexp.QuoteMeta(name)+`\.?($|`+edge+`)`, r.said)
	return found
}
