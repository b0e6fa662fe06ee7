package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/app/compare"
	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/model/memo"
	"github.com/relic-sync/relic-sync/internal/model/plain"
)

const (
	mostMatches, longestMatch = 30, 500
	usualChanges, mostChanges = 15, 50
	// pageSize is in bytes, and leaves room in an answer for a last line.
	pageSize = longestAnswer - 200
)

type tools struct{ laptop app.AgentLaptop }

type everyBrain struct {
	Brain string `json:"brain,omitempty" jsonschema:"a brain's folder, as status lists it; leave it out for all brains"`
}

type oneBrain struct {
	Brain string `json:"brain,omitempty" jsonschema:"a brain's folder, as status lists it; leave it out for the main brain"`
}

func (t tools) status(c call, in everyBrain) (string, error) {
	brains, err := t.laptop.AgentBrains(in.Brain)
	if err != nil {
		return "", err
	}
	main, _ := t.laptop.AgentBrain("") // There need not be one.
	var text strings.Builder
	for _, b := range brains {
		standing, err := b.Standing(c)
		if err != nil {
			standing = "It cannot be read: " + err.Error()
		}
		if b.Folder() == main.Folder() {
			standing = "This is the main brain. " + standing
		}
		entry := plain.Line(b.Folder()) + ": " + strings.TrimSpace(standing)
		text.WriteString(plain.Cut(entry, max(longestAnswer/len(brains)-1, 1)) + "\n")
	}
	return text.String(), nil
}

type searchInput struct {
	Query string `json:"query" jsonschema:"a few words, all of which must be in one memory"`
	everyBrain
}

func (t tools) search(c call, in searchInput) (string, error) {
	if strings.TrimSpace(in.Query) == "" {
		return "", errors.New("the query is empty; give a word to look for")
	}
	brains, err := t.laptop.AgentBrains(in.Brain)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	found, total := make([][]app.Match, len(brains)), 0
	for i, b := range brains {
		if found[i], err = b.Search(c, in.Query, mostMatches+1); err != nil {
			fmt.Fprintf(&text, "%s could not be searched: %v\n", plain.Line(b.Folder()), err)
		}
		total += len(found[i])
	}
	// The brains take turns, so that a large one does not crowd out the others.
	listed := make([]int, len(brains))
	for turn, left := 0, min(total, mostMatches); left > 0; turn++ {
		if i := turn % len(brains); listed[i] < len(found[i]) {
			listed[i], left = listed[i]+1, left-1
		}
	}
	for i, b := range brains {
		if listed[i] > 0 {
			text.WriteString("In " + plain.Line(b.Folder()) + ":\n")
		}
		for _, match := range found[i][:listed[i]] {
			fmt.Fprintf(&text, "  %s:%d: %s\n", plain.Line(match.Path), max(match.Line, 1), excerpt(match.Text, in.Query))
		}
	}
	if total > mostMatches {
		text.WriteString("There are more; add a word to narrow the search.\n")
	}
	return cmp.Or(text.String(), "No memory has all of those words."), nil
}

// excerpt keeps the part of a long match that has the query's first word.
func excerpt(match, query string) string {
	runes := []rune(strings.Join(strings.Fields(match), " "))
	before, _, found := strings.Cut(strings.ToLower(string(runes)), strings.ToLower(strings.Fields(query)[0]))
	if start := len([]rune(before)) - longestMatch/2; found && start > 0 && len(runes) > longestMatch {
		runes = slices.Insert(runes[start:], 0, '…')
	}
	return plain.Cut(string(runes), longestMatch)
}

type readInput struct {
	Path string `json:"path,omitempty" jsonschema:"a file or folder, from the top of the brain"`
	Page int    `json:"page,omitempty" jsonschema:"which page of a long file, from 1"`
	oneBrain
}

func (t tools) read(c call, in readInput) (string, error) {
	b, err := t.laptop.AgentBrain(in.Brain)
	if err != nil {
		return "", err
	}
	content, err := b.Read(c, in.Path)
	if err != nil {
		return "", err
	}
	pages, page := compare.Pieces(content, pageSize), cmp.Or(in.Page, 1)
	switch {
	case page < 1 || page > len(pages):
		return "", fmt.Errorf("there is no page %d; it has %s", page, plain.Count(len(pages), "page", "pages"))
	case len(pages) > 1:
		return fmt.Sprintf("%s\n[Page %d of %d.]", pages[page-1], page, len(pages)), nil
	}
	return cmp.Or(content, "[It is empty.]"), nil
}

type historyInput struct {
	Query string `json:"query,omitempty" jsonschema:"only the changes to a memory that has all these words"`
	Path  string `json:"path,omitempty" jsonschema:"only the changes to this file or folder"`
	Limit int    `json:"limit,omitempty" jsonschema:"how many changes, 50 at most"`
	oneBrain
}

func (t tools) history(c call, in historyInput) (string, error) {
	b, err := t.laptop.AgentBrain(in.Brain)
	if err != nil {
		return "", err
	}
	revisions, err := b.History(c, in.Path, in.Query, min(cmp.Or(max(in.Limit, 0), usualChanges), mostChanges))
	var text strings.Builder
	for _, revision := range revisions {
		fmt.Fprintf(&text, "%s on %s: %s\n", revision.Time.UTC().Format("2006-01-02 15:04 UTC"), revision.Machine, revision.Summary)
		for _, detail := range diary.Details(revision) {
			text.WriteString("  " + detail + "\n")
		}
	}
	return cmp.Or(text.String(), "No change was found."), err
}

type rememberInput struct {
	Text       string `json:"text" jsonschema:"the fact, in a sentence that stands alone, in the language of the memory"`
	Category   string `json:"category,omitempty" jsonschema:"the heading that it goes under, such as Preferences, Decisions or Events"`
	Importance string `json:"importance,omitempty" jsonschema:"high, medium (the default) or low"`
	oneBrain
}

func (t tools) remember(c call, in rememberInput) (string, error) {
	b, err := t.laptop.AgentBrain(in.Brain)
	var done app.Remembered
	if err == nil {
		done, err = b.Remember(c, memo.Note{Text: in.Text, Category: in.Category, Importance: in.Importance, Host: c.client})
	}
	if err != nil {
		return "", fmt.Errorf("not remembered: %w", err)
	}
	place := plain.Line(done.Path + " of " + b.Folder())
	text := "Remembered in " + place + "."
	if done.WasKnown {
		text = place + " says this already, so nothing was added. If this is about someone or something else, or has become true again, say so in the text."
	}
	if done.IsHeld {
		text += " That file stays on this machine for now, because another line of it has a credential; status says which."
	}
	return text, nil
}
