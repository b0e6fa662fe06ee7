package profile

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEditKeepsTheRestOfTheFile(t *testing.T) {
	const tail = " # mine\r\n\r\n# Why not.\r\n[[override]]\r\npattern = 'a'\r\nrule = 'free'\r\n"
	edited, err := Edit([]byte("\ufeff# Ours.\r\nprofile = 'generic'\r\nignore = ['a]b', '*.bak']"+tail), Hermes, []string{Include("*.bak"), `say "x"`})
	require.NoError(t, err)
	assert.Equal(t, "# Ours.\r\nprofile = \"hermes\"\r\nignore = [\n  \"a]b\",\n  \"!*.bak\",\n  \"say \\\"x\\\"\",\n]"+tail, string(edited))

	again, err := Edit(edited, Hermes, []string{`say "x"`})
	require.NoError(t, err)
	assert.Equal(t, edited, again)
}

func TestEditAddsAMissingList(t *testing.T) {
	edited, err := Edit([]byte(relicLine+overrideText("a", Free)), "", []string{"b"})
	require.NoError(t, err)
	assert.Equal(t, []string{"b"}, OwnerPatterns(parsed(t, string(edited))))
}

func TestEditLeavesANewerVersionsRulesAlone(t *testing.T) {
	_, err := Edit([]byte(relicLine+"quota = 5\n"), "", []string{"b"})
	assert.ErrorContains(t, err, "Upgrade relic-sync")
}
