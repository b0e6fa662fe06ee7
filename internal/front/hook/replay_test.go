package hook

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Each file in testdata has what the real host, in the version that docs/agents.md names, sent in one session.
// Only the home folder is changed. The model overwrote the ledger ("oops"), changed an entry ("gin") and added one,
// then overwrote the ledger from a shell, ran `true`, and overwrote it from a command that failed.
func TestEventsOfRealHosts(t *testing.T) {
	const ledger = "# Memory\n\nEntries: 2\n\n## Facts\n\n- Drinks tea [Desk] | Importance: low\n- Says “ciao” often [Desk] | Importance: low\n\n## Plans\n"
	for _, name := range []string{"claude-code", "gemini", "codex", "opencode", "openclaw"} {
		t.Run(name, func(t *testing.T) {
			laptop, home := newLaptop(t), t.TempDir()
			file := filepath.Join(home, "brain", "MEMORY.md")
			require.NoError(t, os.Mkdir(filepath.Dir(file), 0o755))
			save(t, file, ledger)
			_, err := laptop.Init(t.Context(), app.Setup{Folder: filepath.Dir(file), Profile: "relic"})
			require.NoError(t, err)

			var told []string
			events := strings.ReplaceAll(read(t, filepath.Join("testdata", name+".jsonl")), "/home/user", filepath.ToSlash(home))
			for line := range strings.Lines(events) {
				var e event
				require.NoError(t, json.Unmarshal([]byte(line), &e))
				if _, words, isEcho := strings.Cut(string(e.ToolInput), `"echo `); isEcho {
					save(t, file, strings.Fields(words)[0]+"\n")
				}
				answer := hookOf(t, name, laptop).Answer(t.Context(), strings.NewReader(line))
				assert.Empty(t, answer.SystemMessage)
				switch context := answer.Specific.Context; {
				case answer.Decision+answer.Specific.Decision == "deny":
					assert.Regexp(t, "oops|Drinks gin", string(e.ToolInput))
					told = append(told, "refused")
				case strings.Contains(context, "MEMORY.md"):
					assert.Equal(t, e.Name, answer.Specific.Event)
					told = append(told, "put back")
				case context != "":
					told = append(told, "briefed")
				}
				assert.Equal(t, ledger, read(t, file))
			}
			assert.Equal(t, []string{"briefed", "refused", "refused", "put back", "put back"}, told)
		})
	}
}
