// Package profile says which rule guards which path. A profile is a table here; the engine knows only rules.
package profile

import "github.com/relic-sync/relic-sync/internal/model/brain"

// Rule is how a file may change and how two versions of it merge.
type Rule string

// The rules; docs/rules.md defines each.
const (
	Ledger   Rule = "ledger"
	Log      Rule = "log"
	Archive  Rule = "archive"
	Identity Rule = "identity"
	Open     Rule = "open"
	Curated  Rule = "curated"
	Free     Rule = "free"
	// Journal files are a day's notes: merged as a Log is, but open to edits.
	Journal Rule = "journal"
	// Sealed files are written once.
	Sealed Rule = "sealed"
	// State files are a JSON object, guarded and merged by field.
	State Rule = "state"
	// Records files are a JSON array that only grows, merged as a set.
	Records Rule = "records"
	// Version files are open, and merge to the higher version number.
	Version Rule = "version"
)

// IsLog reports whether two versions merge by keeping both sides' additions whole.
func (r Rule) IsLog() bool { return r == Log || r == Journal }

// OnlyGrows reports whether the one legal change is to add at the end.
func (r Rule) OnlyGrows() bool { return r == Log || r == Archive }

// KeepsCopies reports whether another document of the same name is kept beside the file, and not as a conflict.
func (r Rule) KeepsCopies() bool { return r.IsLog() || r == Archive || r == Sealed }

// AllowsEdits reports whether a legal write may drop lines, so that a stale one could drop what a sync brought.
func (r Rule) AllowsEdits() bool { return r == Identity || r == Curated || r == Open || r == Journal }

// ClashNamer says where the version goes that loses a clash under the rule.
func ClashNamer(r Rule) brain.CopyNamer {
	if r == Identity {
		return brain.ArchivedVersion
	}
	return brain.ConflictCopy
}

// CopyNamer says where a version goes that cannot be united with another under the rule.
func CopyNamer(r Rule) brain.CopyNamer {
	if r.KeepsCopies() {
		return brain.KeptCopy
	}
	return ClashNamer(r)
}

// CoreField is a field of an identity file that is fixed once filled.
type CoreField string

// The core fields.
const (
	Name          CoreField = "name"
	Mission       CoreField = "mission"
	PreferredName CoreField = "preferred name"
)

// Row gives the paths that match Pattern their rule.
type Row struct {
	Pattern string
	Rule    Rule
	// Core lists an Identity file's fixed fields.
	Core []CoreField
	// Pinned keeps a file in its place, because agents look for it there.
	Pinned bool
	// Removable is set where the host curates: the file may be deleted or moved, and emptied if it is Open.
	Removable bool
	// Distinct merges a Log of JSON lines as a set of records.
	Distinct bool
	// Fields describes a State file.
	Fields Fields
	// Store is set for a file that merges as a set of Hermes's entries.
	Store Store
}

// Fields names parts of a JSON object by dotted path, each part a path.Match pattern ("metrics.*", "*audit*").
type Fields struct {
	// Fixed values never change once set.
	Fixed []string
	// Latched booleans never go back to false.
	Latched []string
	// Growing arrays never lose a record.
	Growing []string
	// Counters merge to the base plus both increments.
	Counters []string
	// Latest maps an object to its timestamp key: the object with the later one wins whole.
	Latest map[string]string
}

// summaries lists every rule, in the order that people see them.
var summaries = []struct {
	rule Rule
	text string
}{
	{Ledger, "new lines anywhere; old lines stay unless archived"},
	{Log, "new files, and additions at the end"},
	{Journal, "any edit that keeps or rewords half of the lines"},
	{Archive, "as log; two versions are both kept"},
	{Identity, "may be enriched; filled core fields stay"},
	{Curated, "any edit that keeps half of the file"},
	{Open, "any edit or move"},
	{Free, "anything; deletions sync"},
	{Sealed, "written once"},
	{State, "a valid JSON object, merged by field"},
	{Records, "a JSON array that only grows"},
	{Version, "any edit; the higher version wins a merge"},
}

// Summary says in a few words what the rule allows. It is "" for a rule that this version does not know.
func (r Rule) Summary() string {
	for _, s := range summaries {
		if s.rule == r {
			return s.text
		}
	}
	return ""
}
