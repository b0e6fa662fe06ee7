package intake

import (
	"maps"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// Batch is the writes to commit together.
type Batch struct {
	Cases []Case
	// Records keep the writes that the branch does not get as they are.
	Records []history.Rejection
	// Later has the paths with another finished write, to be committed apart. They wait for the next Take.
	Later []string
}

// IsEmpty reports whether there is nothing to commit.
func (b Batch) IsEmpty() bool { return len(b.Cases)+len(b.Records) == 0 }

// record adds what the rejection log keeps of each case.
func (in *Intake) record(b *Batch) {
	for i := range b.Cases {
		c := &b.Cases[i]
		if in.lostRace(*c) {
			c.Verdict.Rejected = false
		}
		if untorn := c.proposal.untorn; !untorn.ID.IsZero() && untorn.ID != untorn.Before {
			whole := history.Rejection{Path: c.Path, Before: brain.File{ID: untorn.Before}, Refused: brain.File{ID: untorn.ID}, Held: true}
			b.Records = append(b.Records, whole)
		}
		record := history.NewRejection(c.Verdict, c.Seen, c.Written)
		switch {
		case c.Verdict.Rejected:
			record.Unmerged = !c.Verdict.Stale.IsZero()
			// What its writer put right in time is nothing to tell of.
			record.Held = c.isSuperseded && c.Verdict.Result == c.Current && c.Verdict.NotKeptCount+len(c.Verdict.Copies) == 0
		case c.Written.Exists() && c.Verdict.Result.ID != c.Written.ID && c.Seen == c.ours && in.Rules().Local(c.Path, false) == "":
			record = history.Rejection{Path: c.Path, Before: c.Seen, Refused: c.Written, Held: true, Unmerged: true}
		default:
			continue
		}
		b.Records = append(b.Records, record)
	}
}

// raceWindow is how long after a swap a save may be of a copy that was read an instant before.
const raceWindow = 2 * time.Second

// lostRace reports whether a write is stale only because we swapped the file as it was being saved. That is no violation.
func (in *Intake) lostRace(c Case) bool {
	swapped, found := in.swapped[c.Verdict.Stale]
	return found && in.Now().Sub(swapped) <= raceWindow && c.Verdict.NotKeptCount == 0 && c.Verdict.Result != c.Current
}

// Applied is told which changes the folder was asked to make, and which it made. Any of them may have displaced a file.
func (in *Intake) Applied(asked, made []brain.Change) {
	in.hasDisplaced = in.hasDisplaced || len(asked) > 0
	now := in.Now()
	maps.DeleteFunc(in.swapped, func(_ brain.ID, at time.Time) bool { return now.Sub(at) > raceWindow })
	for _, change := range made {
		in.setAside(change)
		if change.Old.Exists() {
			in.swapped[change.Old.ID] = now
		}
	}
}
