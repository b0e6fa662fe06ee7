package replica

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/engine/intake"
	"github.com/relic-sync/relic-sync/internal/engine/position"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// describedChanges is how many of a commit's changes get a line in its message.
const describedChanges = 30

// describe writes the message of the commit that takes the branch to tree.
func describe(r *position.Reader, d draft, tree brain.ID) (history.Message, error) {
	message := history.Message{Subject: d.subject}
	for _, path := range slices.Sorted(maps.Keys(d.edits)) {
		if d.byCheckout[path] {
			message.Checkout = append(message.Checkout, path)
		}
	}
	if r.At.Head.IsZero() {
		return message, nil
	}
	changes, err := r.History.Diff(r.At.Tree, tree)
	if err != nil {
		return message, err
	}
	moved := map[string]bool{}
	var mayLose []brain.Change
	for _, change := range changes {
		verdict := d.verdicts[change.Path].Verdict
		if d.byOwner || d.approved[change.Path] {
			message.Approved = append(message.Approved, change.Path)
		} else if c, isJudged := d.verdicts[change.Path]; !isJudged || c.MayLose() {
			mayLose = append(mayLose, change)
		}
		if d.verdicts[change.Path].Finishes {
			message.Finished = append(message.Finished, change.Path)
		}
		if verdict.Scratch {
			message.Scratch = append(message.Scratch, change.Path)
		}
		if verdict.MovedTo != "" {
			message.Moved, moved[verdict.MovedTo] = append(message.Moved, verdict.MovedTo), true
		}
	}
	if message.Losses, err = r.History.FindLosses(r.Rules(), mayLose); err != nil || d.subject != "" {
		return message, err
	}
	changes = slices.DeleteFunc(changes, func(change brain.Change) bool { return moved[change.Path] })
	message.Subject, message.Details, err = summarize(r, changes, d.verdicts)
	return message, err
}

// summarize leads with the ledger, since what was learned matters most to a reader.
func summarize(r *position.Reader, changes []brain.Change, verdicts map[string]intake.Case) (subject string, details []string, err error) {
	rules := r.Rules()
	if i := slices.IndexFunc(changes, func(c brain.Change) bool { return rules.Row(c.Path).Rule == profile.Ledger }); i > 0 {
		changes = slices.Concat(changes[i:i+1], changes[:i], changes[i+1:])
	}
	for _, change := range changes[:min(len(changes), describedChanges)] {
		what, err := describeChange(r, change, verdicts[change.Path])
		if err != nil {
			return "", nil, err
		}
		details = append(details, change.Path+": "+what)
	}
	if len(changes) == 1 {
		return details[0], nil, nil
	}
	if rest := len(changes) - len(details); rest > 0 {
		details = append(details, fmt.Sprintf("and %d more", rest))
	}
	return details[0] + ", and " + plain.Count(len(changes)-1, "more file", "more files"), details, nil
}

func describeChange(r *position.Reader, change brain.Change, c intake.Case) (string, error) {
	switch {
	case c.Verdict.MovedTo != "":
		return "moved to " + c.Verdict.MovedTo, nil
	case !change.New.Exists():
		return "deleted", nil
	case !change.Old.Exists():
		return "new", nil
	case change.Old.ID == change.New.ID && change.New.Executable:
		return "made executable", nil
	case change.Old.ID == change.New.ID:
		return "no longer executable", nil
	case c.Verdict.Consolidated:
		return c.Verdict.Note, nil
	}
	versions, err := brain.ReadAll(r.History, change.Old, change.New)
	if err != nil {
		return "", err
	}
	old, next := versions[0], versions[1]
	what := "edited"
	start, fromEnd := text.CommonEnds(old, next)
	added := bytes.Count(next[start:len(next)-fromEnd], []byte("\n")) - bytes.Count(old[start:len(old)-fromEnd], []byte("\n"))
	if added > 0 && (c.Verdict.OnlyAdds || start == len(old)) && !text.IsBinary(next) {
		what = plain.Count(added, "line", "lines") + " added"
	}
	if r.Rules().Row(change.Path).Rule == profile.Ledger {
		if entries := markdown.AddedEntries(old, next); len(entries) > 0 {
			what = describeEntries(entries)
		}
	}
	if c.Verdict.Rejected {
		what += ", rescued from a rejected write"
	}
	return what, nil
}

func describeEntries(entries []markdown.Entry) string {
	const hostsNamed = 3
	var hosts []string
	for _, entry := range entries {
		if entry.Host != "" && len(hosts) < hostsNamed && !slices.Contains(hosts, entry.Host) {
			hosts = append(hosts, entry.Host)
		}
	}
	what := plain.Count(len(entries), "entry", "entries")
	if len(hosts) > 0 {
		what += " from " + strings.Join(hosts, ", ")
	}
	return what
}
