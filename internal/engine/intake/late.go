package intake

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/folder"
)

// lateWritePoll is how often displaced files are looked at.
const lateWritePoll = 200 * time.Millisecond

// TakeLate judges what reached files after they were swapped out, oldest first. It calls commit with each batch of
// verdicts, and with the position's next Absorbed.
func (in *Intake) TakeLate(pace Pace, commit func(cases []Case, absorbed map[string]brain.ID) error) error {
	for pass := 0; in.hasDisplaced; pass++ {
		late, slots, err := in.Folder.LateWrites(in.At.Absorbed, in.History)
		if err != nil {
			return err
		}
		in.hasDisplaced = len(slots) > 0
		absorbed := map[string]brain.ID{}
		for _, slot := range slots {
			if id, found := in.At.Absorbed[slot]; found {
				absorbed[slot] = id
			}
		}
		writes := in.oldestPerPath(late)
		cases, err := in.finished(writes, pace, &in.waitingLate)
		if err != nil || len(cases) == 0 && len(absorbed) == len(in.At.Absorbed) {
			return err
		}
		for _, c := range cases {
			absorbed[c.key] = c.Written.ID
			// This, rather than what we meant to displace, is what a reader last saw there.
			in.rememberSwaps([]brain.Change{{Path: c.Path, Old: c.Written, New: c.Verdict.Result}})
		}
		if err := commit(cases, absorbed); err != nil {
			return err
		}
		if tookAll := len(late) == len(writes); tookAll || len(cases) == 0 || pass > len(slots) {
			break
		}
	}
	return nil
}

// Applied is told which changes the folder was asked to make, and which it made. Any of them may have displaced a file.
func (in *Intake) Applied(asked, made []brain.Change) {
	in.hasDisplaced = in.hasDisplaced || len(asked) > 0
	in.rememberSwaps(made)
}

func (in *Intake) oldestPerPath(late []folder.LateWrite) []write {
	byPath := map[string]write{}
	for _, l := range slices.Backward(late) {
		seen := l.Seen
		if id, found := in.At.Absorbed[l.Slot]; found {
			seen.ID = id
		}
		byPath[l.Path] = write{amend.Write{Path: l.Path, Seen: seen, Written: l.Written}, l.Slot, l.Seen}
	}
	return slices.SortedFunc(maps.Values(byPath), func(a, b write) int { return strings.Compare(a.Path, b.Path) })
}
