package hosts

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func rewritten(t *testing.T, host Host, settings, command string) string {
	next, err := host.rewrite([]byte(settings), command)
	require.NoError(t, err)
	return string(next)
}

func TestRewriteMakesEachHostsForm(t *testing.T) {
	for _, blank := range []string{"", "\n", "{}", `{"hooks":null}`} {
		assert.JSONEq(t, `{"hooks":{
			"BeforeTool":[{"matcher":"write_file|replace","hooks":[{"type":"command","command":"c","timeout":15000}]}],
			"SessionStart":[{"hooks":[{"type":"command","command":"c","timeout":15000}]}]}}`, rewritten(t, gemini, blank, "c"))
	}
	assert.Contains(t, rewritten(t, claude, "", "c"), `"timeout": 15`+"\n")
}

func TestRewriteKeepsTheRest(t *testing.T) {
	const command, moved = "/old/relic-sync hook claude-code", "/new/relic-sync hook claude-code"
	for _, settings := range []string{
		`{"z":1.50,"hooks":{"PreToolUse":[{"hooks":[{"command":"other hook claude-code"}]},7],"Stop":[]},"a":"\u00e9<"}`,
		"\ufeff{\r\n\t\"z\": 1,\r\n\t\"a\": []\r\n}\r\n",
	} {
		connected := rewritten(t, claude, settings, command)
		assert.Equal(t, 2, strings.Count(connected, command))
		assert.Equal(t, connected, rewritten(t, claude, connected, command))
		assert.Equal(t, strings.ReplaceAll(connected, command, moved), rewritten(t, claude, connected, moved))
		assert.Equal(t, settings, rewritten(t, claude, connected, ""))
	}
	shared := `{"hooks":{"PreToolUse":[{"hooks":[{"command":"` + command + `"},{"command":"mine"}]}]}}`
	assert.Equal(t, `{"hooks":{"PreToolUse":[{"hooks":[{"command":"mine"}]}]}}`, rewritten(t, claude, shared, ""))
}

func TestRewriteRefuses(t *testing.T) {
	for settings, cause := range map[string]string{
		"{\n \"a\": 1,\n}":              "line 3, column 1",
		"{} /* mine */":                 "line 1, column 4: it has a comment",
		"[]":                            "not a JSON object",
		`{"hooks":[]}`:                  `"hooks" is not an object`,
		`{"hooks":{"SessionStart":{}}}`: `"SessionStart" is not a list`,
	} {
		_, err := claude.rewrite([]byte(settings), "c")
		assert.ErrorContains(t, err, cause)
	}
}
