package transport

import (
	"bufio"
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/branch"
)

const (
	mainBranch = "refs/heads/main"
	// maxGreeting is room for a million refs.
	maxGreeting = 64 << 20
)

// readListing reads the server's greeting. Only a well-formed one can mean that the remote is empty.
func (c *Client) readListing(s *session) (*packp.AdvRefs, error) {
	greeting := bufio.NewReader(io.LimitReader(s, maxGreeting))
	var seen textTail
	listing := packp.NewAdvRefs()
	err := listing.Decode(io.TeeReader(greeting, &seen))
	var refusal *pktline.ErrorLine
	switch {
	case errors.As(err, &refusal):
		return nil, serverError(c.dialer.quote(refusal.Text))
	case err != nil && strings.Contains(seen.String(), "object-format=sha256"):
		return nil, errSHA256
	case err != nil && !errors.Is(err, packp.ErrEmptyAdvRefs):
		return nil, errNotGit
	case len(listing.Shallows) > 0:
		return nil, errShallow
	}
	s.silence.setLimit(c.TransferTimeout)
	return listing, nil
}

func branchesOf(listing *packp.AdvRefs) Branches {
	branches := Branches{Default: defaultBranch(listing), Tips: map[string]brain.ID{}}
	for name, tip := range listing.References {
		if strings.HasPrefix(name, "refs/heads/") {
			branches.Tips[name] = brain.ID(tip)
		}
	}
	return branches
}

// defaultBranch is the branch that HEAD names; if that is missing, main, master or else the first. It is "" if there is none.
func defaultBranch(listing *packp.AdvRefs) string {
	var candidates []string
	for _, symref := range listing.Capabilities.Get(capability.SymRef) {
		if target, found := strings.CutPrefix(symref, "HEAD:"); found {
			candidates = append(candidates, target)
		}
	}
	candidates = append(candidates, mainBranch, "refs/heads/master")
	candidates = append(candidates, slices.Sorted(maps.Keys(listing.References))...)
	candidates = slices.DeleteFunc(candidates, func(name string) bool {
		return !mayBeDefault(name) || listing.References[name].IsZero()
	})
	// An old server gives HEAD's commit but not its name.
	for _, name := range candidates {
		if listing.Head != nil && listing.References[name] == *listing.Head {
			return name
		}
	}
	if len(candidates) == 0 {
		return ""
	}
	return candidates[0]
}

// mayBeDefault rules out the brains of a shared remote, though a forge makes the first branch that it gets its default.
func mayBeDefault(name string) bool {
	ref := plumbing.ReferenceName(name)
	return ref.IsBranch() && !branch.IsShared(name) && ref.Validate() == nil
}

// unbornBranch is the branch that an empty remote's HEAD names, where a clone will look. Only version 2 of the
// protocol tells; from a server without it, the answer is main.
func (c *Client) unbornBranch(ctx context.Context) (string, error) {
	unborn := mainBranch
	err := c.converse(ctx, call{service: uploadPack, version2: true}, func(s *session) error {
		offersUnborn := func(line string) bool { return strings.HasPrefix(line, "ls-refs=") && strings.Contains(line, "unborn") }
		greeting := readLines(s)
		if len(greeting) == 1 && strings.HasPrefix(greeting[0], "# service=") {
			greeting = readLines(s)
		}
		if slices.Contains(greeting, "object-format=sha256") {
			return errSHA256
		}
		if !slices.ContainsFunc(greeting, offersUnborn) {
			return nil
		}
		err := s.send(func(w io.Writer) error {
			_, err := io.WriteString(w, "0014command=ls-refs\n0001000csymrefs\n000bunborn\n0014ref-prefix HEAD\n0000")
			return err
		})
		if err != nil {
			return err
		}
		for _, line := range readLines(s) {
			if _, target, _ := strings.Cut(line, " HEAD symref-target:"); mayBeDefault(target) {
				unborn = target
			}
		}
		return nil
	})
	return unborn, err
}

// readLines reads up to the next flush packet.
func readLines(r io.Reader) []string {
	var lines []string
	scanner := pktline.NewScanner(io.LimitReader(r, maxGreeting))
	for scanner.Scan() && len(scanner.Bytes()) > 0 {
		lines = append(lines, strings.TrimSpace(string(scanner.Bytes())))
	}
	return lines
}

// agree picks, from each group of alternatives, the first capability that the server offers.
func agree(listing *packp.AdvRefs, groups ...[]capability.Capability) *capability.List {
	agreed := capability.NewList()
	for _, group := range groups {
		if i := slices.IndexFunc(group, listing.Capabilities.Supports); i >= 0 {
			_ = agreed.Set(group[i]) // fails only for capabilities that take a value
		}
	}
	return agreed
}
