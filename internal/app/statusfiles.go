package app

import (
	"fmt"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/secrets"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// Conflict is a version that lost a clash, and the file that won.
type Conflict struct {
	Path string `json:"path"`
	Copy string `json:"copy"`
}

// CoreField is a field that is guarded once it has a Value.
type CoreField struct {
	Path  string `json:"path"`
	Field string `json:"field"`
	Value string `json:"value"`
}

// Urgency says whether a ledger should be consolidated.
type Urgency string

// The protocol suggests a consolidation past 200 lines and demands one past 400. Long lines count by their tokens.
const (
	NotDue  Urgency = "no"
	Due     Urgency = "due"
	Overdue Urgency = "overdue"

	dueLines, dueTokens = 200, 8000
)

// doubledShare is the part of a ledger's entries that have to be repeats for it to look appended to itself.
// That repeats half of them, while a free-form file repeats a line here and there.
const doubledShare = 1.0 / 3

// Ledger is the size and health of a ledger.
type Ledger struct {
	Path    string `json:"path"`
	Lines   int    `json:"lines"`
	Tokens  int    `json:"tokens"`
	Entries int    `json:"entries"`
	// StatedEntries is the number in its header, or null.
	StatedEntries *int    `json:"stated_entries"`
	Repeated      int     `json:"repeated"`
	Consolidation Urgency `json:"consolidation"`
}

// Remarks says what is worth doing about the ledger, as facts that suit both the owner and an agent.
func (l Ledger) Remarks() []string {
	var remarks []string
	if l.Consolidation != NotDue {
		remarks = append(remarks, fmt.Sprintf("%s is %s for consolidation: %d lines, about %d tokens", l.Path, l.Consolidation, l.Lines, l.Tokens))
	}
	if l.StatedEntries != nil && *l.StatedEntries != l.Entries {
		remarks = append(remarks, fmt.Sprintf("%s says Entries: %d but has %d", l.Path, *l.StatedEntries, l.Entries))
	}
	if l.Repeated > 0 && float64(l.Repeated)/float64(l.Entries) >= doubledShare {
		remarks = append(remarks, fmt.Sprintf("%s has %s twice, as if it was appended to itself; a consolidation removes them",
			l.Path, plain.Count(l.Repeated, "entry", "entries")))
	}
	return remarks
}

func measureLedgers(view *history.View) ([]Ledger, error) {
	var ledgers []Ledger
	for _, path := range view.Rules.Paths(profile.Ledger) {
		data, err := view.Repo.Read(view.Current, path)
		if err != nil {
			return nil, err
		}
		if data != nil {
			ledgers = append(ledgers, measure(path, markdown.Parse(data)))
		}
	}
	return ledgers, nil
}

func measure(path string, document *markdown.Document) Ledger {
	ledger := Ledger{
		Path: path, Lines: len(document.Lines), Tokens: document.Tokens(),
		Entries: document.EntryCount(), Repeated: document.RepeatedEntries(), Consolidation: NotDue,
	}
	if stated, found := document.StatedCount(); found {
		ledger.StatedEntries = &stated
	}
	if ledger.Lines > 2*dueLines || ledger.Tokens > 2*dueTokens {
		ledger.Consolidation = Overdue
	} else if ledger.Lines > dueLines || ledger.Tokens > dueTokens {
		ledger.Consolidation = Due
	}
	return ledger
}

func (s *Status) addLedgers(view *history.View) error {
	ledgers, err := measureLedgers(view)
	for _, ledger := range ledgers {
		s.Ledgers, s.Advice = append(s.Ledgers, ledger), append(s.Advice, ledger.Remarks()...)
	}
	return err
}

func (s *Status) addCoreFields(view *history.View) error {
	for _, path := range view.Rules.Paths(profile.Identity) {
		data, err := view.Repo.Read(view.Current, path)
		if err != nil {
			return err
		}
		template, err := view.Repo.Read(view.Current, markdown.TemplatePath(path))
		if err != nil {
			return err
		}
		if data == nil {
			continue
		}
		document := markdown.Parse(data)
		for _, field := range view.Rules.Row(path).Core {
			entry := CoreField{Path: path, Field: string(field)}
			for _, core := range document.CoreFields([]profile.CoreField{field}, markdown.ParseTemplate(template, data)) {
				entry.Value = secrets.Mask(core.Text())
			}
			s.CoreFields = append(s.CoreFields, entry)
		}
	}
	return nil
}

func (s *Status) addConflicts(view *history.View, notes state.Notes) error {
	return view.Files().Walk("", func(path string, _ brain.File) error {
		if original, found := brain.ConflictCopyOf(path); found {
			s.Conflicts = append(s.Conflicts, Conflict{original, path})
		} else if original, found := brain.ArchivedVersionOf(path); found && notes.Clashes[original] == path {
			s.Conflicts = append(s.Conflicts, Conflict{original, path})
		}
		return nil
	})
}
