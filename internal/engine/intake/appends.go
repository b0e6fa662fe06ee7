package intake

import (
	"bytes"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
)

// badWrite is a file as it was when a violation was first seen in it. Say one program wipes MEMORY.md, and an agent
// appends two entries while that waits to be put back. Judged as one write, the entries would be refused with the wipe.
type badWrite struct {
	id   brain.ID
	size int
	// appends counts the times that the file was seen to have grown since.
	appends int
}

// steadyAppends tells an agent that goes on appending to a wiped file from a writer that truncates and then writes.
const steadyAppends = 2

// takesAppends reports whether agents keep adding to the end of files with this rule.
func takesAppends(rule profile.Rule) bool { return rule == profile.Ledger || rule.IsLog() }

// keepsMostOf tells an edit of a file from a wipe: it is at least half as long.
func keepsMostOf(old, written []byte) bool { return 2*len(written) >= len(old) }

// trackBadWrites sets each rejected case's bad write, from what was known when it was last looked at.
func (in *Intake) trackBadWrites(cases []Case, waiting settling) error {
	for i := range cases {
		c := &cases[i]
		if !c.Verdict.Rejected || !takesAppends(c.Verdict.Rule) {
			continue
		}
		last := waiting[c.key]
		if c.bad = last.bad; last.Written == c.Written && !c.bad.id.IsZero() {
			continue
		}
		data, err := in.History.ReadBlob(c.Written.ID)
		if err != nil {
			return err
		}
		if size := c.bad.size; size < len(data) && brain.BlobID(data[:size]) == c.bad.id {
			c.bad.appends++
		} else {
			c.bad = badWrite{id: brain.BlobID(data), size: len(data)}
		}
	}
	return nil
}

// cutAppends judges bad writes without what was appended to them. The rest is then found as a write of its own.
func (in *Intake) cutAppends(cases []Case) ([]Case, error) {
	writes, cut := writesOf(cases), false
	for i, c := range cases {
		if c.bad.appends == 0 {
			continue
		}
		versions, err := brain.ReadAll(in.History, c.Written, c.Current)
		if err != nil {
			return nil, err
		}
		written, current := versions[0], versions[1]
		bad, rest := written[:c.bad.size], written[c.bad.size:]
		ending := lastLine(current)
		// A slow rewrite stops in mid-line, or has the end of the old text still to come.
		wholeLines := len(bad) == 0 || bytes.HasSuffix(bad, []byte("\n"))
		finished := bytes.Equal(lastLine(bad), ending) || wholeLines && !bytes.Contains(rest, ending)
		wouldLoseAppends := c.bad.appends >= steadyAppends && c.Verdict.NotKeptCount > 0
		if finished && (keepsMostOf(current, bad) || wouldLoseAppends) {
			if writes[i].Written.ID, err = in.History.PutBlob(bad); err != nil {
				return nil, err
			}
			if cut = true; c.key == c.Path && !c.IsOpen {
				in.Glimpses.putBack(c.Path, []stage{{data: written}})
			}
		}
	}
	if !cut {
		return cases, nil
	}
	return in.judge(writes)
}

func lastLine(text []byte) []byte {
	text = bytes.TrimSpace(text)
	return text[bytes.LastIndexByte(text, '\n')+1:]
}
