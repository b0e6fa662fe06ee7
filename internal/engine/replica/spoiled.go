package replica

import (
	"bytes"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
)

// spoiling is how a file looked when a bad write was first seen in it, while others go on appending to it.
// Judged as one write with the bad one, their lines would be refused with it.
type spoiling struct {
	id   brain.ID
	size int
	// appends counts the times that the file was seen to have grown since.
	appends int
}

// steadyAppends tells an agent that goes on appending to a wiped file from a writer that truncates and then writes.
const steadyAppends = 2

// trackSpoiling sets each rejected case's spoiling, from what was known when it was last looked at.
func (r *Replica) trackSpoiling(cases []judged, waiting settling) error {
	for i := range cases {
		c := &cases[i]
		grows := c.verdict.Rule == profile.Ledger || c.verdict.Rule.IsLog()
		if !c.verdict.Rejected || !grows {
			continue
		}
		last := waiting[c.key]
		if c.spoiling = last.spoiling; last.written == c.Written && !c.spoiling.id.IsZero() {
			continue
		}
		data, err := r.history.ReadBlob(c.Written.ID)
		if err != nil {
			return err
		}
		if size := c.spoiling.size; size < len(data) && brain.BlobID(data[:size]) == c.spoiling.id {
			c.spoiling.appends++
		} else {
			c.spoiling = spoiling{id: brain.BlobID(data), size: len(data)}
		}
	}
	return nil
}

// cutAppends judges bad writes without what was appended to them. The rest is then found as a write of its own.
func (r *Replica) cutAppends(cases []judged) ([]judged, error) {
	writes, cut := writesOf(cases), false
	for i, c := range cases {
		if c.spoiling.appends == 0 {
			continue
		}
		versions, err := r.readAll(c.Written, c.current)
		if err != nil {
			return nil, err
		}
		written, current := versions[0], versions[1]
		bad, rest := written[:c.spoiling.size], written[c.spoiling.size:]
		ending := lastLine(current)
		// A slow rewrite stops in mid-line, or has the end of the old text still to come.
		wholeLines := len(bad) == 0 || bytes.HasSuffix(bad, []byte("\n"))
		finished := bytes.Equal(lastLine(bad), ending) || wholeLines && !bytes.Contains(rest, ending)
		edited := 2*len(bad) >= len(current)
		if finished && (edited || c.spoiling.appends >= steadyAppends && c.verdict.NotKeptCount > 0) {
			if writes[i].Written.ID, err = r.history.PutBlob(bad); err != nil {
				return nil, err
			}
			cut = true
		}
	}
	if !cut {
		return cases, nil
	}
	return r.judge(writes)
}

func lastLine(text []byte) []byte {
	text = bytes.TrimSpace(text)
	return text[bytes.LastIndexByte(text, '\n')+1:]
}
