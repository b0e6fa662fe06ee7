package replica

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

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
func (r *Replica) describe(d draft, tree brain.ID) (history.Message, error) {
	message := history.Message{Subject: d.subject}
	for _, path := range slices.Sorted(maps.Keys(d.edits)) {
		if d.byCheckout[path] {
			message.Checkout = append(message.Checkout, path)
		}
	}
	if r.at.Head.IsZero() {
		return message, nil
	}
	changes, err := r.history.Diff(r.at.Tree, tree)
	if err != nil {
		return message, err
	}
	moved := map[string]bool{}
	var mayLose []brain.Change
	for _, change := range changes {
		verdict := d.verdicts[change.Path].verdict
		if d.byOwner || d.approved[change.Path] {
			message.Approved = append(message.Approved, change.Path)
		} else if c, isJudged := d.verdicts[change.Path]; !isJudged || c.mayLose() {
			mayLose = append(mayLose, change)
		}
		if verdict.Scratch {
			message.Scratch = append(message.Scratch, change.Path)
		}
		if verdict.MovedTo != "" {
			message.Moved, moved[verdict.MovedTo] = append(message.Moved, verdict.MovedTo), true
		}
	}
	if message.Losses, err = r.history.FindLosses(r.rules.Load(), mayLose); err != nil || d.subject != "" {
		return message, err
	}
	changes = slices.DeleteFunc(changes, func(change brain.Change) bool { return moved[change.Path] })
	message.Subject, message.Details, err = r.summarize(changes, d.verdicts)
	return message, err
}

// summarize leads with the ledger, since what was learned matters most to a reader.
func (r *Replica) summarize(changes []brain.Change, verdicts map[string]judged) (subject string, details []string, err error) {
	rules := r.rules.Load()
	if i := slices.IndexFunc(changes, func(c brain.Change) bool { return rules.Row(c.Path).Rule == profile.Ledger }); i > 0 {
		changes = slices.Concat(changes[i:i+1], changes[:i], changes[i+1:])
	}
	for _, change := range changes[:min(len(changes), describedChanges)] {
		what, err := r.describeChange(change, verdicts[change.Path])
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

func (r *Replica) describeChange(change brain.Change, c judged) (string, error) {
	switch {
	case c.verdict.MovedTo != "":
		return "moved to " + c.verdict.MovedTo, nil
	case !change.New.Exists():
		return "deleted", nil
	case !change.Old.Exists():
		return "new", nil
	case change.Old.ID == change.New.ID && change.New.Executable:
		return "made executable", nil
	case change.Old.ID == change.New.ID:
		return "no longer executable", nil
	case c.verdict.Consolidated:
		return c.verdict.Note, nil
	}
	old, err := r.history.ReadBlob(change.Old.ID)
	if err != nil {
		return "", err
	}
	next, err := r.history.ReadBlob(change.New.ID)
	if err != nil {
		return "", err
	}
	what := "edited"
	added := bytes.Count(next, []byte("\n")) - bytes.Count(old, []byte("\n"))
	if added > 0 && (c.verdict.OnlyAdds || bytes.HasPrefix(next, old)) && !text.IsBinary(next) {
		what = plain.Count(added, "line", "lines") + " added"
	}
	if r.rules.Load().Row(change.Path).Rule == profile.Ledger {
		if entries := markdown.AddedEntries(old, next); len(entries) > 0 {
			what = describeEntries(entries)
		}
	}
	if c.verdict.Rejected {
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
