package profile

import (
	"slices"

	"golang.org/x/text/unicode/norm"
)

// RulesVersion goes up whenever a verdict or a merge could come out differently.
const RulesVersion = 2

// Rules is a profile with the owner's overrides, ignore patterns and pins: the contents of rules.toml. It is immutable.
// Other programs can call its methods, so what only relic-sync asks of it is a function of this package.
type Rules struct {
	settings settings
	profile  definition
	// rows holds the overrides, then the profile's own rows; matchers runs parallel to it.
	rows     []Row
	matchers []func(path string) bool
	patterns []ownerPattern
	warnings []string
}

// newRules takes settings that have been checked.
func newRules(s settings) *Rules {
	f, _ := findDefinition(s.Profile)
	r := &Rules{settings: s, profile: f}
	for _, o := range s.Overrides {
		r.rows = append(r.rows, Row{Pattern: overrideGlob(norm.NFC.String(o.Pattern)), Rule: o.Rule})
	}
	if slices.ContainsFunc(slices.Concat(r.rows, f.rows), func(row Row) bool { return row.Rule == Ledger || row.Rule == Identity }) {
		r.rows = append(r.rows, archiveRows...)
	}
	r.rows = slices.Concat(r.rows, f.rows, lastRows)
	for i, row := range r.rows {
		r.matchers = append(r.matchers, matcher(row.Pattern))
		r.rows[i].Removable = f.curates && row.hostMayRemove(i < len(s.Overrides))
	}
	for _, pattern := range s.Ignore {
		r.patterns = append(r.patterns, r.newOwnerPattern(norm.NFC.String(pattern)))
	}
	return r
}

// hostMayRemove reports whether a host that curates may remove the row's files. A strict rule that the owner chose holds.
func (row Row) hostMayRemove(isOverride bool) bool {
	if isOverride {
		return row.Rule == Open || row.Rule == Journal || row.Rule == Curated && !isLiteral(row.Pattern)
	}
	return !row.Pinned && row.Rule != Identity
}

// Curates reports whether the profile is that of a host that tidies its own memory.
func (r *Rules) Curates() bool { return r.profile.curates }

// FirstRun returns the path of the script that a new agent follows and then deletes, or "".
func FirstRun(r *Rules) string { return r.profile.firstRun }

// Profile returns the profile's name.
func (r *Rules) Profile() string { return r.settings.Profile }

// Row returns the first row that matches path; every path has one.
func (r *Rules) Row(path string) Row {
	overrides := len(r.settings.Overrides)
	first := r.firstMatch(path, 0)
	row := r.rows[first]
	if first < overrides {
		// An override that repeats the profile's rule must not cost a file its core fields, nor a looser one its entries.
		if own := r.rows[r.firstMatch(path, overrides)]; own.Rule == row.Rule {
			own.Pattern = row.Pattern
			return own
		} else if row.Rule == Open || row.Rule == Free {
			row.Store = own.Store
		}
	}
	return row
}

func (r *Rules) firstMatch(path string, from int) int {
	for !r.matchers[from](path) {
		from++
	}
	return from
}

// Rows lists overrides, then the profile's rows.
func (r *Rules) Rows() []Row { return slices.Clone(r.rows) }

// Overrides lists the owner's rows.
func Overrides(r *Rules) []Row { return slices.Clone(r.rows[:len(r.settings.Overrides)]) }

// Paths lists the literal (wildcard-free) paths that have this rule, such as MEMORY.md for Ledger.
func (r *Rules) Paths(rule Rule) []string {
	var paths []string
	for _, row := range r.rows {
		if isLiteral(row.Pattern) && r.Row(row.Pattern).Rule == rule && !slices.Contains(paths, row.Pattern) {
			paths = append(paths, row.Pattern)
		}
	}
	return paths
}

// Folders lists the top-level folders that always exist.
func Folders(r *Rules) []string { return slices.Clone(r.profile.folders) }

// Portable lists the patterns of the files that say who the agent is and what it knows, and of its skills and projects.
func Portable(r *Rules) (self, work []string) {
	return slices.Clone(r.profile.self), slices.Clone(r.profile.work)
}

// Warnings says what Load passed over.
func Warnings(r *Rules) []string { return slices.Clone(r.warnings) }
