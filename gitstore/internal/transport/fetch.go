package transport

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/asof"
)

// maxHaves keeps a request, and the server's acknowledgements of it, within a pipe's buffer.
const maxHaves = 256

// Download asks for the objects of a tip.
type Download struct {
	// Haves are commits whose history need not be sent, the most useful first.
	Haves []brain.ID
	// Read takes the pack, which may be thin.
	Read func(pack io.Reader) error
}

// Fetch returns the tip of the branch, zero if the remote lacks it. If there is one, it asks plan what to
// download, perhaps twice; for nil it makes no further request.
func (c *Client) Fetch(ctx context.Context, plan func(tip brain.ID) (*Download, error)) (brain.ID, error) {
	var tip brain.ID
	// A brain that has the remote to itself would only ask twice.
	if c.Branch != "" && !asof.From(ctx).IsZero() {
		branches, err := c.Branches(ctx)
		if tip = c.tipIn(branches); err != nil || tip.IsZero() {
			return brain.ID{}, err
		}
		if download, err := plan(tip); err != nil || download == nil {
			return tip, err
		}
	}
	err := c.converse(ctx, call{service: uploadPack}, func(s *session) error {
		listing, err := c.readListing(s)
		if err != nil {
			return err
		}
		if tip = c.tipIn(branchesOf(listing)); tip.IsZero() {
			return nil
		}
		download, err := plan(tip)
		if err != nil || download == nil {
			return err
		}
		return c.download(s, listing, tip, download)
	})
	if err != nil {
		return brain.ID{}, err
	}
	return tip, nil
}

func (c *Client) tipIn(branches Branches) brain.ID {
	c.listed = cmp.Or(c.Branch, branches.Default)
	return branches.Tips[c.listed]
}

func (c *Client) download(s *session, listing *packp.AdvRefs, tip brain.ID, download *Download) error {
	request := packp.NewUploadPackRequest()
	for _, have := range download.Haves[:min(len(download.Haves), maxHaves)] {
		request.Haves = append(request.Haves, plumbing.Hash(have))
	}
	request.Wants = []plumbing.Hash{plumbing.Hash(tip)}
	request.Capabilities = agree(listing,
		[]capability.Capability{capability.MultiACKDetailed, capability.MultiACK},
		[]capability.Capability{capability.Sideband64k, capability.Sideband},
		[]capability.Capability{capability.OFSDelta},
		[]capability.Capability{capability.ThinPack},
		[]capability.Capability{capability.NoProgress})
	err := s.send(func(w io.Writer) error {
		return cmp.Or(request.UploadRequest.Encode(w), request.UploadHaves.Encode(w, false), pktline.NewEncoder(w).EncodeString("done\n"))
	})
	if err != nil {
		return err
	}
	answer := bufio.NewReaderSize(s, bufferSize)
	if err := new(packp.ServerResponse).Decode(answer, false); err != nil {
		return c.explainLine(err)
	}
	if _, err := answer.Peek(1); err != nil {
		return errCutOff
	}
	return download.Read(c.mainBand(answer, request.Capabilities, &textTail{}))
}

// mainBand returns the data in an answer, and writes what the server says beside it to aside.
func (c *Client) mainBand(answer io.Reader, agreed *capability.List, aside *textTail) io.Reader {
	if !agreed.Supports(capability.Sideband64k) && !agreed.Supports(capability.Sideband) {
		return answer
	}
	demuxer := sideband.NewDemuxer(sideband.Sideband64k, answer)
	demuxer.Progress = aside
	return readerFunc(func(buffer []byte) (int, error) {
		n, err := demuxer.Read(buffer)
		if err != nil && !errors.Is(err, io.EOF) {
			err = c.explainLine(err)
		}
		return n, err
	})
}

// explainLine explains a failure to read a packet, which may be the server's way to give up.
func (c *Client) explainLine(err error) error {
	var refusal *pktline.ErrorLine
	if errors.As(err, &refusal) {
		return serverError(c.dialer.quote(refusal.Text))
	}
	// go-git gives a message on the error band no type of its own.
	if said, found := strings.CutPrefix(err.Error(), "unexpected error: "); found {
		return serverError(c.dialer.quote(said))
	}
	return errCutOff
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(buffer []byte) (int, error) { return f(buffer) }

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }
