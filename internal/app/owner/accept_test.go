package owner

import (
	"errors"
	"testing"

	ht "github.com/relic-sync/relic-sync/internal/dev/historytest"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAccept(t *testing.T) {
	const log, kept = "SESSIONS/a.md", "SESSIONS/a.1234567.md"
	for name, c := range map[string]struct {
		path, before, refused, result string
		now, want                     ht.Files
	}{
		"a deletion":              {log, "a\n", "", "a\n", ht.Files{log: "a\n"}, ht.Files{log: ""}},
		"rescued lines come once": {log, "a\nb\n", "a\nc\n", "a\nb\nc\n", ht.Files{log: "a\nb\nc\nd\n"}, ht.Files{log: "a\nc\nd\n"}},
		"the guard's copy goes":   {log, "a\n", "x\n", "a\n", ht.Files{log: "a\n", kept: "x\n"}, ht.Files{log: "x\n", kept: ""}},
		"a copy that grew stays":  {log, "a\n", "x\n", "a\n", ht.Files{log: "a\n", kept: "x\ny\n"}, ht.Files{log: "x\n"}},
		"what a late writer never saw stays": {
			"MEMORY.md", "- a\n- b\n", "- b\n", "- a\n- b\n- synced\n", ht.Files{"MEMORY.md": "- a\n- b\n- synced\n"}, ht.Files{"MEMORY.md": "- b\n- synced\n"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := ht.New(t, profile.Relic, ht.Files{"before": c.before, "refused": c.refused, "result": c.result})
			b.Write(c.now)
			rejections := []history.Rejection{{
				Path: c.path, Before: b.File(c.before), Refused: b.File(c.refused), Result: b.File(c.result), Copies: []string{kept},
			}}
			amendment, refusals, err := Accept(b.View, rejections)
			assert.Equal(t, c.want, apply(t, b, amendment, err))
			assert.Empty(t, refusals)
			amendment, _, err = Accept(b.View, rejections)
			assert.Empty(t, apply(t, b, amendment, err), "the second time")
		})
	}
}

func TestAcceptRefuses(t *testing.T) {
	b := ht.New(t, profile.Relic, ht.Files{"a.md": "a\nb\n"})
	old := b.File("a\n")
	for want, rejections := range map[string][]history.Rejection{
		"no brain can hold": {{Path: "link", Unusable: true}},
		"has changed since": {{Path: "a.md", Before: old, Result: old}},
	} {
		amendment, refusals, err := Accept(b.View, append(rejections, history.Rejection{ID: "other", Path: "b.md", Refused: old}))
		require.NoError(t, err)
		assert.ErrorContains(t, errors.Join(refusals...), want)
		assert.Equal(t, []string{"other"}, amendment.Accepts)
	}
}

func TestAcceptSeveralOfOneFile(t *testing.T) {
	const path, before = "MEMORY.md", "- Likes tea\n- Has a dog\n- Rows on Sundays\n"
	for name, c := range map[string]struct {
		refused   []string
		now, want string
	}{
		"each from the file as it was put back": {[]string{"- Has a dog\n- Rows on Sundays\n", "- Likes tea\n- Rows on Sundays\n"}, before, "- Rows on Sundays\n"},
		"from an editor that stayed open":       {[]string{"- Has a dog\n- Rows on Sundays\n", "- Rows on Sundays\n"}, before + "- Later\n", "- Rows on Sundays\n- Later\n"},
		"two tries at one line": {
			[]string{"- Likes tea\n- Has a cat\n- Rows on Sundays\n", "- Likes tea\n- Keeps bees\n- Rows on Sundays\n"}, before, "- Likes tea\n- Keeps bees\n- Rows on Sundays\n",
		},
		"edited, then deleted": {[]string{"- Has a dog\n", ""}, before, ""},
		"deleted, then edited": {[]string{"", "- Has a dog\n"}, before, "- Has a dog\n"},
	} {
		t.Run(name, func(t *testing.T) {
			b := ht.New(t, profile.Relic, ht.Files{"before": before, "first": c.refused[0], "second": c.refused[1]})
			b.Write(ht.Files{path: c.now})
			var rejections []history.Rejection
			for _, refused := range c.refused {
				rejections = append(rejections, history.Rejection{ID: refused, Path: path, Before: b.File(before), Refused: b.File(refused), Result: b.File(before)})
			}
			amendment, refusals, err := Accept(b.View, rejections)
			assert.Empty(t, refusals)
			assert.Equal(t, c.refused, amendment.Accepts)
			assert.Equal(t, ht.Files{path: c.want}, apply(t, b, amendment, err))
		})
	}
}
