package app

import (
	"unicode/utf8"

	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// Fill is the size of a memory file, against the limit that it is nearest to.
type Fill struct {
	Path        string
	Used, Limit int
	Unit        string
}

// IsOver reports whether the limit is passed.
func (f Fill) IsOver() bool { return f.Used > f.Limit }

func fuller(a, b Fill) Fill {
	if b.Used*a.Limit > a.Used*b.Limit {
		return b
	}
	return a
}

// Fill is against the size at which the ledger is Due.
func (l Ledger) Fill() Fill {
	return fuller(Fill{l.Path, l.Lines, dueLines, "lines"}, Fill{l.Path, l.Tokens, dueTokens, "tokens"})
}

// Fill is against the size at which Hermes adds no more.
func (s HermesStore) Fill() Fill { return Fill{s.Path, s.Characters, s.Limit, "characters"} }

// HostFill measures MEMORY.md against how much of it the brain's host reads by default. It is zero if that is not known.
func (b Brain) HostFill() (Fill, error) {
	const path = "MEMORY.md"
	return answer(b, func(view *history.View) (Fill, error) {
		data, err := view.Repo.Read(view.Current, path)
		switch content := text.Of(data); view.Rules.Profile() {
		case profile.ClaudeCode:
			return fuller(Fill{path, len(text.SplitAtLF(content)), 200, "lines"}, Fill{path, len(data), 25_000, "bytes"}), err
		case profile.OpenClaw, profile.OpenClawMemory:
			return Fill{path, utf8.RuneCountInString(content), 20_000, "characters"}, err
		}
		return Fill{}, err
	})
}
