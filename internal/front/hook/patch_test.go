package hook

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func patchOf(body string) string { return "*** Begin Patch\n" + body + "*** End Patch\n" }

func TestAPatchAppliesAsInCodex(t *testing.T) {
	const unknown = "?"
	for name, c := range map[string]struct{ old, hunks, want string }{
		"replace":               {"a\nb\nc\n", "@@\n a\n-b\n+B\n", "a\nB\nc\n"},
		"no @@":                 {"a\nb\n", "-a\n", "b\n"},
		"hunks go on":           {"x\ny\nx\n", "@@\n-x\n+1\n@@\n-x\n+2\n", "1\ny\n2\n"},
		"anchor":                {"x\n## B\nx\n", "@@ ## B\n-x\n+y\n", "x\n## B\ny\n"},
		"only adds, at the end": {"a\nb\n", "@@ a\n+c\n", "a\nb\nc\n"},
		"end of file":           {"x\ny\nx\n", "@@\n-x\n*** End of File\n\n", "x\ny\n"},
		"empty context line":    {"a\n\nb\n", "@@\n a\n\n+c\n b\n", "a\n\nc\nb\n"},
		"final newline":         {"a\n", "@@\n-a\n+b\n\n", "b\n"},
		"no final newline":      {"a", "@@\n a\n+b\n", "a\nb\n"},
		"loose, context kept":   {"  “a” – b \nc\n", "@@\n \"a\" - b\n-c\n", "  “a” – b \n"},
		"exact goes first":      {" a\na\n", "@@\n-a\n", " a\n"},
		"CRLF":                  {"a\r\nb\r\n", "@@\r\n a\r\n+c\r\n", "a\r\nc\r\nb\r\n"},
		"a marker as text":      {"*** End Patch\n", "@@\n *** End Patch\n+a\n", "*** End Patch\na\n"},
		"missing line":          {"a\n", "@@\n-b\n", unknown},
		"missing anchor":        {"a\n", "@@ b\n-a\n", unknown},
		"out of order":          {"a\nb\n", "@@\n-b\n@@\n-a\n", unknown},
		"stray line":            {"a\n", "@@\na\n", unknown},
	} {
		got := unknown
		if edits := patchEdits(patchOf("*** Update File: f\n" + c.hunks)); len(edits) == 1 {
			if next, known := edits[0].Apply([]byte(c.old)); known {
				got = string(next)
			}
		}
		assert.Equal(t, c.want, got, name)
	}
}

func FuzzPatch(f *testing.F) {
	f.Add("a\n\nb\n", "*** Update File: f\n*** Move to: g\n@@ a\n\n-b\n+c\n\n*** End of File\n*** Add File: h\n+x\n*** Delete File: i\n")
	f.Fuzz(func(t *testing.T, old, body string) {
		for _, edit := range patchEdits(patchOf(body)) {
			if edit.Apply != nil {
				next, _ := edit.Apply([]byte(old))
				assert.LessOrEqual(t, len(next), 2*(len(old)+len(body)+1))
			}
		}
	})
}

func TestAPatchIsOneChange(t *testing.T) {
	laptop := newLaptop(t)
	folder := newBrain(t, laptop)
	hook := hookOf(t, "codex", laptop)
	save(t, filepath.Join(folder, "MEMORY.md"), memory+baking)
	start(t, hook, folder)
	const cut, archive = "*** Update File: MEMORY.md\n@@\n-" + rye, "*** Add File: ARCHIVE/old.md\n+" + rye
	cases := map[string]string{
		cut:                              "deny",
		cut + archive:                    "",
		archive + cut:                    "",
		"*** Add File: a.md\n+a\n" + cut: "deny",
		"*** Delete File: note.md\n":     "deny",
		"*** Delete File: MEMORY.md\n*** Add File: MEMORY.md\n+gone\n":                "deny",
		cut + "*** Update File: MEMORY.md\n@@\n+" + rye + "-" + baking + "+" + baking: "",
		"*** Update File: note.md\n*** Move to: ../note.md\n@@\n+a\n":                 "deny",
		"*** Update File: note.md\n*** Move to: PROJECTS/note.md\n@@\n+More.\n":       "",
		cut + "*** Update File: missing.md\n@@\n+a\n":                                 "",
	}
	if os.Symlink(filepath.Join(folder, "MEMORY.md"), filepath.Join(folder, "..", "link.md")) == nil {
		cases["*** Delete File: ../link.md\n"] = ""
	}
	for body, want := range cases {
		input, err := json.Marshal(map[string]string{"command": "<<'EOF'\n" + patchOf(body) + "EOF\n"})
		require.NoError(t, err)
		answer := send(t, hook, event{Name: "PreToolUse", Cwd: folder, Tool: "apply_patch", ToolInput: input})
		assert.Equal(t, want, answer.Specific.Decision, body)
		assert.Empty(t, answer.SystemMessage, body)
	}
}
