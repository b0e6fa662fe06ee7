package history

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"slices"
	"sort"
	"time"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/validate"
)

// Rejection is a write that the guard refused, here or in a remote's commit.
type Rejection struct {
	ID     string       `json:"id"`
	Time   time.Time    `json:"time"`
	Path   string       `json:"path"`
	Rule   profile.Rule `json:"rule"`
	Reason string       `json:"reason"`
	// Advice is the legal way to do it, and Note says what was rescued.
	Advice string `json:"advice,omitempty"`
	Note   string `json:"note,omitempty"`
	// NotKept has the first of the NotKeptCount new lines that were not rescued.
	NotKept      []string `json:"not_kept,omitempty"`
	NotKeptCount int      `json:"not_kept_count,omitempty"`
	// Before is the version that the write changed, Refused the write (zero for a deletion),
	// and Result what the guard left in its place.
	Before  brain.File `json:"before"`
	Refused brain.File `json:"refused"`
	Result  brain.File `json:"result"`
	// Copies are the paths at which the guard kept the write as a document of its own.
	Copies []string `json:"copies,omitempty"`
	// Remote and Commit say where a write that was not made here came from.
	Remote string   `json:"remote,omitempty"`
	Commit brain.ID `json:"commit,omitzero"`
	// Unusable marks what no brain can hold (a link, a reserved name, a huge file): it has no Refused to accept.
	Unusable bool `json:"unusable,omitempty"`
	// Held marks a version that was not refused, and that no commit has: it waits for its credential, was merged with
	// what its writer had missed, or was never finished. The log keeps its bytes but does not list it.
	Held bool `json:"held,omitempty"`
	// Withheld marks a version that the owner kept from a remote. The guard did not refuse it, so it is no news to anyone.
	Withheld bool `json:"withheld,omitempty"`
	// Unmerged marks a write that its writer may build on, though the file never stayed so.
	Unmerged bool `json:"unmerged,omitempty"`
	// Accepts has the ids of earlier rejections that the owner has overruled. Such a record has nothing else, and is Held,
	// so that no release lists it. Accepted is set on those rejections as they are read.
	Accepts  []string `json:"accepts,omitempty"`
	Accepted bool     `json:"-"`
}

// Acceptance returns the record, if one is needed, which says that the rejections with these ids are overruled.
func Acceptance(ids []string) []Rejection {
	if len(ids) == 0 {
		return nil
	}
	return []Rejection{{Held: true, Accepts: ids}}
}

// NewRejection records a verdict on the write that made refused out of before.
func NewRejection(verdict validate.Verdict, before, refused brain.File) Rejection {
	return Rejection{
		Path: verdict.Path, Rule: verdict.Rule, Reason: verdict.Reason, Advice: verdict.Advice, Note: verdict.Note,
		NotKept: verdict.NotKept, NotKeptCount: verdict.NotKeptCount,
		Before: before, Refused: refused, Result: verdict.Result, Copies: slices.Sorted(maps.Keys(verdict.Copies)),
	}
}

const recordsName = "rejections.json"

// PutRejections gives the rejections their ids and stages them, with their bytes, on top of the log at previous.
func (h History) PutRejections(previous brain.ID, rejections []Rejection) (brain.ID, error) {
	edits := brain.Edits{}
	for i := range rejections {
		rejection := &rejections[i]
		sum := sha256.Sum256(fmt.Appendf(nil, "%s %d %s %s", previous, i, rejection.Time, rejection.Path))
		rejection.ID = hex.EncodeToString(sum[:4])
		for _, id := range Present(rejection.Before.ID, rejection.Refused.ID, rejection.Result.ID) {
			edits[id.String()] = brain.File{ID: id}
		}
	}
	records, err := json.MarshalIndent(rejections, "", " ")
	if err != nil {
		return brain.ID{}, err
	}
	// A mass deletion can have more records than one blob may hold.
	if len(records) > brain.MaxFileSize && len(rejections) > 1 {
		half := len(rejections) / 2
		if previous, err = h.PutRejections(previous, rejections[:half]); err != nil {
			return brain.ID{}, err
		}
		return h.PutRejections(previous, rejections[half:])
	}
	id, err := h.PutBlob(records)
	if err != nil {
		return brain.ID{}, err
	}
	edits[recordsName] = brain.File{ID: id}
	tree, err := h.EditTree(brain.ID{}, edits)
	if err != nil {
		return brain.ID{}, err
	}
	return h.PutCommit(gitstore.Commit{
		Tree: tree, Parents: Present(previous), Author: Author, Time: rejections[0].Time, Message: "Keep what was refused\n",
	})
}

// Rejections yields the log that ends at tip (Position.Rejections), newest first.
func (h History) Rejections(tip brain.ID) iter.Seq2[Rejection, error] {
	return h.listed(tip, time.Time{}, true)
}

// RejectionsAfter is Rejections, as far back as a time, less the withheld versions.
func (h History) RejectionsAfter(tip brain.ID, since time.Time) iter.Seq2[Rejection, error] {
	return h.listed(tip, since, false)
}

func (h History) listed(tip brain.ID, since time.Time, withheldToo bool) iter.Seq2[Rejection, error] {
	return func(yield func(Rejection, error) bool) {
		for rejection, err := range h.records(tip, since) {
			if !rejection.Held && (withheldToo || !rejection.Withheld) && !yield(rejection, err) {
				return
			}
		}
	}
}

// records is Rejections after a time, with those that are not listed.
func (h History) records(tip brain.ID, since time.Time) iter.Seq2[Rejection, error] {
	return func(yield func(Rejection, error) bool) {
		accepted := map[string]bool{}
		for commit, err := range h.Commits(tip) {
			var rejections []Rejection
			if err == nil {
				rejections, err = h.readRejections(commit)
			}
			if err != nil {
				yield(Rejection{}, err)
				return
			}
			for _, rejection := range slices.Backward(rejections) {
				for _, id := range rejection.Accepts {
					accepted[id] = true
				}
				rejection.Accepted = accepted[rejection.ID]
				if !since.IsZero() && !rejection.Time.After(since) || !yield(rejection, nil) {
					return
				}
			}
		}
	}
}

// RecentRejections returns up to limit of the newest rejections made after since, less the accepted ones.
func (h History) RecentRejections(tip brain.ID, since time.Time, limit int) ([]Rejection, error) {
	var recent []Rejection
	for rejection, err := range h.RejectionsAfter(tip, since) {
		if err != nil {
			return recent, err
		}
		if !rejection.Accepted {
			recent = append(recent, rejection)
		}
		if len(recent) == limit {
			break
		}
	}
	return recent, nil
}

// RecentRecords keeps the part of the log that it has read, unlisted records and all, and reads only what is new.
type RecentRecords struct {
	history History
	tip     brain.ID
	// read has the records after start, newest first.
	start time.Time
	read  []Rejection
}

// RecentRecords reads nothing yet.
func (h History) RecentRecords() *RecentRecords { return &RecentRecords{history: h} }

// Since returns the records after start of the log that ends at tip, newest first. The caller must not change them.
func (r *RecentRecords) Since(tip brain.ID, start time.Time) ([]Rejection, error) {
	if r.start.IsZero() || start.Before(r.start) {
		*r = RecentRecords{history: r.history, start: start.Add(-time.Minute)} // The next write may be a little older.
	}
	if tip != r.tip {
		var read []Rejection
		for record, err := range r.history.records(tip, r.start) {
			if err != nil {
				return nil, err
			}
			if len(r.read) > 0 && record.ID == r.read[0].ID {
				read = append(read, r.read...)
				break
			}
			read = append(read, record)
		}
		r.tip, r.read = tip, read
	}
	return r.read[:sort.Search(len(r.read), func(i int) bool { return !r.read[i].Time.After(start) })], nil
}

func (h History) readRejections(commit gitstore.Commit) ([]Rejection, error) {
	records, err := h.Read(commit.Tree, recordsName)
	if err != nil {
		return nil, err
	}
	var rejections []Rejection
	if err := json.Unmarshal(records, &rejections); err != nil {
		return nil, fmt.Errorf("%w: the rejections in %s cannot be read: %w", gitstore.ErrDamaged, commit.ID.Short(), err)
	}
	return rejections, nil
}

// Headline names the file, the rule and the fault. Like Details, it is not yet safe to print.
func (r Rejection) Headline() string {
	text := r.Path
	if r.Rule != "" {
		text += " (" + string(r.Rule) + ")"
	}
	if r.Remote != "" {
		text += fmt.Sprintf(", in commit %s from %s", r.Commit.Short(), r.Remote)
	}
	return text + ": " + r.Reason
}

// Details says what was rescued, which new lines were not, and the legal way to do it.
func (r Rejection) Details() []string {
	var lines []string
	if r.Note != "" {
		lines = append(lines, "Kept: "+r.Note)
	}
	for _, line := range r.NotKept {
		lines = append(lines, "Not kept: "+line)
	}
	if rest := r.NotKeptCount - len(r.NotKept); rest > 0 {
		lines = append(lines, fmt.Sprintf("Not kept: %d more lines", rest))
	}
	if r.Advice != "" {
		lines = append(lines, "Instead: "+r.Advice)
	}
	return lines
}

// OwnerAdvice names the command that does what a refused deletion could not. It is never for an agent to read.
func (r Rejection) OwnerAdvice() []string {
	if r.Refused.Exists() || !r.Result.Exists() || r.Unusable || r.Accepted || r.Path == brain.RulesPath {
		return nil
	}
	return []string{"If you meant to delete it: relic-sync rm " + plain.Quote(r.Path)}
}
