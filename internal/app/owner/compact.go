package owner

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

const lastingWords = `preferences?|decisions?|corrections?|偏好|喜好|决策|决定|決策|決定|纠正|纠错|更正|修正|糾正`

var (
	lastingHeading = regexp.MustCompile(`(?i)` + lastingWords)
	// lastingLabel matches "- Correction: …", "- **[决策]** …" and the like, also after a date.
	lastingLabel = regexp.MustCompile(`(?i)^\PL*(?:` + lastingWords + `)[*_ ]*[:：\]】(（]`)
	// highImportance matches "Importance: high" and "重要度：🔴 高", but not the template's "high/medium/low".
	highImportance = regexp.MustCompile(`(?i)(?:importance|重要(?:度|性|程度))[*_ ]*[:：][^\pL\pN|｜]*(?:(?:very )?high(?:est)?\b|critical\b|[最极極]?高)(?:$|[^/])`)
)

// memory is a part of a ledger: an entry, or a dated heading with its paragraphs.
type memory struct {
	markdown.Span
	key string
	// lasting is set for a preference, decision or correction, and for an entry of high importance.
	lasting bool
}

func memoriesOf(ledger *markdown.Document) []memory {
	var memories []memory
	// lastingLevel is that of the heading whose whole section lasts, or 0.
	var lastingLevel uint8
	for i := 0; i < len(ledger.Lines); i++ {
		line, end := ledger.Lines[i], 0
		if line.Kind == markdown.Heading && !line.Continues {
			if line.Level <= lastingLevel {
				lastingLevel = 0
			}
			// The title may well name all that the file holds.
			if lastingLevel == 0 && (line.Level > 1 || i > 0) && lastingHeading.MatchString(line.Key) {
				lastingLevel = line.Level
			}
			end = datedSectionEnd(ledger, i)
		} else if line.Entry {
			end = ledger.BlockEnd(i)
		}
		if end > 0 {
			lasting := lastingLevel > 0 || lastingLabel.MatchString(line.Key) || isImportant(ledger.Lines[i:end])
			memories = append(memories, memory{markdown.Span{Start: i, End: end}, markdown.Gist(line.Key), lasting})
			i = end - 1
		}
	}
	return memories
}

// isImportant looks at the whole memory, since an entry may be wrapped, lack its host, or give its importance on a line below.
func isImportant(lines []markdown.Line) bool {
	return highImportance.MatchString(text.Legible(strings.Join(markdown.Keys(lines), " ")))
}

// datedSectionEnd returns where the section under heading i ends, or 0 unless it is one dated memory.
func datedSectionEnd(ledger *markdown.Document, i int) int {
	heading := ledger.Lines[i]
	if _, dated := dateIn(heading.Key); !dated || heading.Level == 1 {
		return 0
	}
	end, hasText := ledger.BlockEnd(i), false
	for ; end < len(ledger.Lines); end++ {
		line := ledger.Lines[end]
		if line.Kind == markdown.Heading && line.Level <= heading.Level || line.Kind == markdown.Break {
			break
		}
		if line.Kind == markdown.Heading || line.Bookkeeping != markdown.None || markdown.InProtocolForm(ledger.Lines[end:]) ||
			lastingLabel.MatchString(line.Key) || line.InRegistry && line.Kind == markdown.Item {
			return 0
		}
		hasText = hasText || line.Key != ""
	}
	if !hasText {
		return 0
	}
	return end
}

// compactVersion returns the ledger without the memories that neither last nor are among the latest.
func compactVersion(view *history.View, name string, data []byte, now time.Time) ([]byte, error) {
	ledger := markdown.Parse(data)
	memories := memoriesOf(ledger)
	if err := sortNewestFirst(view, name, memories); err != nil {
		return nil, err
	}
	var dropped []markdown.Span
	for _, m := range memories[min(len(memories), LatestKept):] {
		if !m.lasting {
			dropped = append(dropped, m.Span)
		}
	}
	if len(dropped) == 0 {
		return nil, Nothing(fmt.Sprintf("%s has only preferences, decisions, corrections, entries of high importance and its latest %d entries. "+
			"To shorten it further, have your agent write a compact version, and give it with --from.", name, LatestKept))
	}
	slices.SortFunc(dropped, func(a, b markdown.Span) int { return a.Start - b.Start })
	ledger.Lines = markdown.WithoutSpans(ledger.Lines, dropped)
	for i, line := range ledger.Lines {
		if at := strings.LastIndex(line.Raw, line.Value()); line.Bookkeeping == markdown.LastConsolidated && line.Value() != "" && at >= 0 {
			ledger.Lines[i].Raw = line.Raw[:at] + now.Format(time.DateOnly) + line.Raw[at+len(line.Value()):]
		}
	}
	return markdown.Recount(ledger.Bytes()), nil
}

// sortNewestFirst goes by the history, since a ledger is in order of topic. Memories of one commit go by the dates
// in them, and else by their place in the file.
func sortNewestFirst(view *history.View, name string, memories []memory) error {
	recency, err := recencies(view, name, memories)
	dates := make(map[int]string, len(memories))
	for _, m := range memories {
		dates[m.Start], _ = dateIn(m.key)
	}
	slices.SortFunc(memories, func(a, b memory) int {
		return cmp.Or(recency[b.key]-recency[a.key], strings.Compare(dates[b.Start], dates[a.Start]), b.Start-a.Start)
	})
	return err
}

// recencies ranks the first lines of the latest memories: the later added, the higher. Older ones are left at 0.
func recencies(view *history.View, name string, memories []memory) (map[string]int, error) {
	unranked, recency := map[string]bool{}, map[string]int{}
	for _, m := range memories {
		unranked[m.key] = true
	}
	rank := func(old, next brain.File) error {
		versions, err := linesOf(view.Repo, old, next)
		if err != nil {
			return err
		}
		before, level := map[string]bool{}, len(memories)-len(recency)
		for _, line := range versions[0] {
			before[markdown.Gist(text.Key(line))] = true
		}
		for _, line := range versions[1] {
			if key := markdown.Gist(text.Key(line)); unranked[key] && !before[key] {
				recency[key] = level
				delete(unranked, key)
			}
		}
		return nil
	}
	if hold, held := view.Held[name]; held {
		if err := rank(hold.Base, hold.Version); err != nil {
			return nil, err
		}
	}
	for revision, err := range diary.Log(view, diary.Filter{Path: name}) {
		if err != nil || len(recency) >= LatestKept || len(unranked) == 0 {
			return recency, err
		}
		// What the owner restores or corrects was not learned then.
		if !revision.ByOwner {
			if err := rank(revision.Changes[0].Old, revision.Changes[0].New); err != nil {
				return nil, err
			}
		}
	}
	return recency, nil
}

// topics lists the headings of the sections that have memories.
func topics(ledger *markdown.Document) []string {
	var titles []string
	title := ""
	for _, line := range ledger.Lines {
		if line.Kind == markdown.Heading && line.Level == 2 && !line.Continues {
			title = line.Title()
		} else if title != "" && !line.InRegistry && (line.Entry || line.Level > 2) {
			titles, title = append(titles, title), ""
		}
	}
	return titles
}
