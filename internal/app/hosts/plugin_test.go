package hosts

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Each plays its host: it makes a write that is larger than a pipe holds, and prints the refusal, if any.
var pluginDrivers = map[string]string{
	"opencode.js": `
		const hooks = await plugin.RelicSync({ directory: "/project" });
		await hooks["tool.execute.before"]({ tool: "write", sessionID: "s" }, { args }).catch((error) => console.log(error.message));`,
	"openclaw.js": `
		const hooks = {};
		plugin.default.register({ on: (name, handler) => (hooks[name] = handler) });
		const answer = await hooks.before_tool_call({ toolName: "write", params: args });
		if (answer?.block) console.log(answer.blockReason);`,
}

func TestAPluginBlocksOnlyWhatTheHookRefuses(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil || runtime.GOOS == "windows" {
		t.Skip("this needs node, and the stand-in program is a shell script")
	}
	const odd = "it's \"`${x}` \\ 记忆"
	for source, driver := range pluginDrivers {
		for script, want := range map[string]string{
			`grep -q '"hook_event_name":"PreToolUse"' && [ "$RELIC_SYNC_HOME" = "$0" ] &&
			 echo '{"hookSpecificOutput":{"permissionDecision":"deny","permissionDecisionReason":"no"}}'`: "no\n",
			"exit 2": "", "echo null": "", "echo not JSON": "", "exec sleep 600": "", "": "",
		} {
			dir := t.TempDir()
			binary := filepath.Join(dir, odd)
			if script != "" {
				require.NoError(t, os.WriteFile(binary, []byte("#!/bin/sh\n"+script), 0o755))
			}
			content := plugin{source: source}.content(Program{binary, binary})
			if want == "" {
				content = bytes.Replace(content, []byte("10_000"), []byte("200"), 1)
			}
			require.NoError(t, os.WriteFile(filepath.Join(dir, "plugin.mjs"), content, 0o644))
			node := exec.CommandContext(t.Context(), "node", "--input-type=module", "-e",
				`import * as plugin from "./plugin.mjs"; const args = { content: "x".repeat(1 << 20) };`+driver)
			node.Dir = dir
			out, err := node.CombinedOutput()
			assert.NoError(t, err, "%s: %s", source, script)
			assert.Equal(t, want, string(out), "%s: %s", source, script)
		}
	}
}
