package profile

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const relicLine = "profile = \"relic\"\n"

func TestParseNamesLineCauseAndCure(t *testing.T) {
	for text, want := range map[string]string{
		relicLine + "ignor = []":                     `line 2: unknown key "ignor"; the keys are`,
		relicLine + "ignore = \"*.bak\"":             `line 2: this value has the wrong type; write values as in`,
		relicLine + "ignore = [*.bak]":               `line 2: `,
		"\nprofile = \"relik\"":                      `line 2: there is no profile "relik"; choose one of`,
		"":                                           `there is no profile ""`,
		relicLine + "format = 2":                     `line 2: format 2 is not known`,
		relicLine + overrideText("a", "frei"):        `line 5: there is no rule "frei", for "a"; choose one of ledger`,
		relicLine + overrideText("../a", Free):       `line 4: the pattern "../a" can never match`,
		relicLine + "ignore = [\n'a',\n'[b']":        `line 4: the pattern "[b" has an unclosed`,
		relicLine + overrideText("!keep.md", Free):   `only marks an exception in the ignore list`,
		relicLine + "ignore = ['!']":                 `is empty`,
		relicLine + `ignore = ['INBOX\old']`:         `has a backslash`,
		relicLine + "ignore = ['*a*a*a*a*a*a*a*a*']": `too many wildcards`,
		relicLine + "[[override]]\nrule = 'free'":    `is empty`,
	} {
		_, err := Parse([]byte(text))
		assert.ErrorContains(t, err, want, text)
	}
}

func TestParseTakesWhatNotepadSaves(t *testing.T) {
	assert.Equal(t, ACRS, parsed(t, "\ufeffformat = 1\r\nprofile = \"acrs\"\r\n").Profile())
}

func TestLoadKeepsWhatItUnderstands(t *testing.T) {
	rules := Load([]byte("format = 2\n" + relicLine + "quota = 5\nignore = ['*.bak']" + overrideText("a", "novel") + overrideText("b", Free) + "since = 3\n"))

	assert.Equal(t, Ledger, rules.Row("MEMORY.md").Rule)
	assert.Equal(t, Open, rules.Row("a").Rule)
	assert.Equal(t, Free, rules.Row("b").Rule)
	assert.Equal(t, Ignored, rules.Local("x.bak", false))
	assert.Len(t, Warnings(rules), 4)

	assert.Equal(t, Relic, Load([]byte("<<<<<<< ours\n"+relicLine)).Profile())
	assert.Equal(t, Generic, Load([]byte(`profile = "novel"`)).Profile())
}

func FuzzLoad(f *testing.F) {
	f.Add(named(f, Relic).Encode())
	f.Add([]byte(relicLine + "ignore = ['a\"b', \"\\u0001\"]" + overrideText("笔记/**", Free)))
	f.Fuzz(func(t *testing.T, data []byte) {
		loaded := Load(data)
		again, err := Parse(loaded.Encode())
		require.NoError(t, err)
		require.True(t, loaded.settings.equal(again.settings))
		require.NotEmpty(t, loaded.Row("a/b.md").Rule)
	})
}
