package hook

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestToolsApplyAsTheHostsDo(t *testing.T) {
	const unknown = "?"
	for name, c := range map[string]struct {
		apply            func(toolInput, []byte) ([]byte, bool)
		old, input, want string
	}{
		"write":             {overwrite, "a", `{"content":""}`, ""},
		"write, no content": {overwrite, "a", `{}`, unknown},
		"once":              {edit, "a b", `{"old_string":"a","new_string":"$&"}`, "$& b"},
		"missing":           {edit, "a", `{"old_string":"b","new_string":"c","replace_all":true}`, unknown},
		"ambiguous":         {edit, "a a", `{"old_string":"a","new_string":"b"}`, unknown},
		"replace_all":       {edit, "a a", `{"old_string":"a","new_string":"b","replace_all":true}`, "b b"},
		"allow_multiple":    {edit, "a a", `{"old_string":"a","new_string":"b","allow_multiple":true}`, "b b"},
		"expected":          {edit, "a a", `{"old_string":"a","new_string":"b","expected_replacements":2}`, "b b"},
		"no new_string":     {edit, "a", `{"old_string":"a"}`, unknown},
		"empty makes":       {edit, "", `{"old_string":"","new_string":"b"}`, "b"},
		"empty, has text":   {edit, "a", `{"old_string":"","new_string":"b"}`, unknown},
		"CRLF file":         {edit, "a\r\nb\r\n", `{"old_string":"a\nb","new_string":"a\nc\nb"}`, "a\r\nc\r\nb\r\n"},
		"CRLF strings":      {edit, "a\r\nb\r\n", `{"old_string":"a\r\n","new_string":"c\r\n"}`, "c\r\nb\r\n"},
		"UTF-16":            {edit, "\xff\xfea\x00", `{"old_string":"a","new_string":"b"}`, "\xff\xfeb\x00"},
		"in turn":           {edit, "a", `{"edits":[{"old_string":"a","new_string":"b"},{"old_string":"b","new_string":"c"}]}`, "c"},
		"one of two fails":  {edit, "a", `{"edits":[{"old_string":"a","new_string":"b"},{"old_string":"a","new_string":"c"}]}`, unknown},
		"OpenCode":          {edit, "a a", `{"oldString":"a","newString":"b","replaceAll":true}`, "b b"},
		"OpenClaw":          {edit, "a b", `{"edits":[{"oldText":"a","newText":"c"},{"oldText":"b","newText":""}]}`, "c "},
		"no edits":          {edit, "a", `{}`, unknown},
	} {
		var input toolInput
		require.NoError(t, json.Unmarshal([]byte(c.input), &input), name)
		next, known := c.apply(input, []byte(c.old))
		if !known {
			next = []byte(unknown)
		}
		assert.Equal(t, c.want, string(next), name)
	}
}
