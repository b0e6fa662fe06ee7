package owner

import (
	"testing"

	ht "github.com/relic-sync/relic-sync/internal/dev/historytest"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestUndo(t *testing.T) {
	const log, ledger = "SESSIONS/a.md", "MEMORY.md"
	for name, c := range map[string]struct {
		first, change, later, want ht.Files
		note                       string
	}{
		"an append to a log": {
			first: ht.Files{log: "a\n"}, change: ht.Files{log: "a\nb\n"}, later: ht.Files{log: "a\nb\nc\n"}, want: ht.Files{log: "a\nc\n"},
		},
		"a removal from a log": {
			first: ht.Files{log: "a\nb\n"}, change: ht.Files{log: "a\n"}, later: ht.Files{log: "a\nc\n"}, want: ht.Files{log: "a\nc\nb\n"},
		},
		"the start of a log":         {change: ht.Files{log: "a\n"}, later: ht.Files{log: "a\nb\n"}, want: ht.Files{log: "b\n"}},
		"a new file":                 {change: ht.Files{"a.md": "a\n"}, want: ht.Files{"a.md": ""}},
		"a new file that was edited": {change: ht.Files{"a.md": "a\n"}, later: ht.Files{"a.md": "b\n"}, want: ht.Files{}, note: "changed since"},
		"an edit of a file that was removed": {
			first: ht.Files{"a.md": "a\n"}, change: ht.Files{"a.md": "b\n"}, later: ht.Files{"a.md": ""}, want: ht.Files{}, note: "removed since",
		},
		"a move": {
			first: ht.Files{"a.md": "a\n"}, change: ht.Files{"a.md": "", "b.md": "a\n"}, later: ht.Files{"b.md": "a\nb\n"},
			want: ht.Files{"a.md": "a\nb\n", "b.md": ""},
		},
		"an entry that also mended the count": {
			first: ht.Files{ledger: "*Entries: 0*\n\n- a\n"}, change: ht.Files{ledger: "*Entries: 2*\n\n- a\n- b\n"},
			want: ht.Files{ledger: "*Entries: 1*\n\n- a\n"},
		},
		"an entry before others": {
			first: ht.Files{ledger: "*Entries: 1*\n\n- a\n"}, change: ht.Files{ledger: "*Entries: 2*\n\n- a\n- b\n"},
			later: ht.Files{ledger: "*Entries: 4*\n\n- a\n- b\n- c\n- d\n"}, want: ht.Files{ledger: "*Entries: 3*\n\n- a\n- c\n- d\n"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := ht.New(t, profile.Relic, ht.Files{"other.md": "other\n"})
			b.Write(c.first)
			commit, err := b.Repo.ReadCommit(b.Write(c.change))
			require.NoError(t, err)
			b.Write(c.later)
			amendment, notes, err := Undo(b.View, commit)
			assert.Equal(t, c.want, apply(t, b, amendment, err))
			if c.note != "" {
				require.Len(t, notes, 1)
				assert.Contains(t, notes[0], c.note)
			}
			amendment, _, err = Undo(b.View, commit)
			assert.Empty(t, apply(t, b, amendment, err), "the second time")
		})
	}
}
