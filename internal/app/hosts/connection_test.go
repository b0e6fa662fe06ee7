package hosts

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/relic-sync/relic-sync/internal/store/state"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	claude, gemini, codex, openCode, openClaw, hermes = All[0], All[1], All[2], All[3], All[4], All[5]
	onPath                                            = Program{Binary: "relic-sync"}
)

// newSite is the host in a new home folder with these files.
func newSite(t *testing.T, host Host, files map[string]string) Site {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	t.Setenv("OPENCLAW_CONFIG_PATH", "")
	t.Setenv("OPENCLAW_WORKSPACE_DIR", "")
	for _, host := range All {
		t.Setenv(host.variable, "")
	}
	for name, content := range files {
		save(t, name, content)
	}
	site, err := host.Here(state.Home{System: disk.OS, Path: t.TempDir()})
	require.NoError(t, err)
	return site
}

func inHome(name string) string { return Locate("", "~/"+name) }

func save(t *testing.T, name, content string) {
	require.NoError(t, writeFile(inHome(name), []byte(content)))
}

func homeFiles(t *testing.T) map[string]string {
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(inHome("")), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(inHome(name))
		files[name] = string(data)
		return err
	}))
	return files
}

func TestEveryHostIsConnectedAndLeftAsItWas(t *testing.T) {
	theirs := map[string]string{
		".claude/settings.json":           `{"z":1.50,"hooks":{"PreToolUse":[{"hooks":[{"command":"other hook claude-code"}]},7],"Stop":[]}}`,
		".claude.json":                    "{\n  \"mcpServers\": {\n    \"mine\": {}\n  }\n}",
		".gemini/settings.json":           "\ufeff{\r\n\t// mine\r\n\t\"context\": {\"includeDirectories\": [\"/mine\"]}\r\n}\r\n",
		".codex/hooks.json":               "{}\n",
		".codex/config.toml":              "model = 'm' # mine\n\n[sandbox_workspace_write]\nnetwork_access = true\n",
		".config/opencode/opencode.jsonc": "{\n  \"permission\": {\n    \"bash\": \"ask\", // mine\n  },\n}\n",
		".openclaw/openclaw.json":         "{\n  // mine\n  plugins: { allow: ['mine'] },\n}\n",
		".hermes/config.yaml":             "# mine\nhooks:\n  pre_tool_call:\n  - command: mine\nmodel: m\n",
	}
	for _, host := range All {
		t.Run(host.Name, func(t *testing.T) {
			site, brain := newSite(t, host, theirs), inHome(`my "brain"`)
			require.Empty(t, Connected(site.home))
			require.NoError(t, site.Connect(onPath).Apply())
			require.NoError(t, site.Inspect())
			assert.Empty(t, site.Connect(onPath).Changes)
			assert.Equal(t, host.Approval != "", site.AwaitsApproval())
			connected := homeFiles(t)

			moved := Program{Binary: inHome("it's gone/relic-sync"), StateHome: inHome("$state")}
			require.NoError(t, site.Connect(moved).Apply())
			assert.Contains(t, filepath.ToSlash(fmt.Sprint(site.Inspect())), filepath.ToSlash(moved.Binary)+" has moved or is gone")
			require.NoError(t, site.Connect(onPath).Apply())
			assert.Equal(t, connected, homeFiles(t))

			if require.Equal(t, host.access != nil, site.Lacks(brain)); site.Lacks(brain) {
				require.NoError(t, site.Grant([]string{brain}).Apply())
				assert.False(t, site.Lacks(brain))
				assert.True(t, site.Lacks(brain+"s"))
			}
			require.Len(t, Connected(site.home), 1)
			require.NoError(t, site.Disconnect().Apply())
			assert.Equal(t, theirs, homeFiles(t))
			assert.Empty(t, Connected(site.home))
			assert.NoDirExists(t, inHome(".openclaw/extensions/relic-sync"))
		})
	}
}

func TestAnOlderEntryIsUpgradedInPlace(t *testing.T) {
	const old, mine = `{"type":"command","command":"/old/relic-sync hook claude-code || exit 1"}`, `{"command":"mine"}`
	site := newSite(t, claude, map[string]string{".claude/settings.json": `{"hooks":{"PreToolUse":[{"hooks":[` + old + `]},{"hooks":[` + mine + `]}],` +
		`"SessionStart":[{"hooks":[` + old + `,` + mine + `]}]}}`})
	require.NoError(t, site.Connect(onPath).Apply())
	assert.JSONEq(t, strings.NewReplacer("OURS", `"hooks":[{"type":"command","command":"relic-sync hook claude-code || exit 1","timeout":15}]`, "MINE", mine).Replace(`{"hooks":{
		"PreToolUse":[{"matcher":"Write|Edit|MultiEdit",OURS},{"hooks":[MINE]}],
		"PostToolUse":[{"matcher":"Bash|PowerShell|Write|Edit|MultiEdit",OURS}],
		"PostToolUseFailure":[{"matcher":"Bash|PowerShell",OURS}],
		"SessionStart":[{"hooks":[MINE]},{OURS}]}}`), homeFiles(t)[".claude/settings.json"])
}

func TestInspect(t *testing.T) {
	site := newSite(t, claude, nil)
	require.NoError(t, site.Connect(onPath).Apply())
	connected := homeFiles(t)[".claude/settings.json"]
	for settings, want := range map[string]string{
		strings.ReplaceAll(connected, "PostToolUse", "Other"):          "lacks the PostToolUse hook; run: relic-sync connect claude-code",
		strings.Replace(connected, "{", `{"disableAllHooks":true,`, 1): "turns all hooks off",
		"{}": "lacks the PreToolUse hook",
		"{":  "line 1, column 2",
	} {
		save(t, ".claude/settings.json", settings)
		assert.ErrorContains(t, site.Inspect(), want)
	}
}

func TestAFileThatCannotBeEditedStopsNoOther(t *testing.T) {
	const settings = "mcp_servers = 7\n"
	site := newSite(t, codex, map[string]string{".codex/config.toml": settings})
	err := site.Connect(onPath).Apply()
	assert.ErrorContains(t, err, inHome(".codex/config.toml")+`: its "mcp_servers" is not an object`)
	assert.ErrorContains(t, err, "yourself:\n[mcp_servers.relic-sync]\ncommand = \"relic-sync\"\nargs = [\"mcp\"]")
	assert.Equal(t, settings, homeFiles(t)[".codex/config.toml"])
	assert.Contains(t, homeFiles(t)[".codex/hooks.json"], "hook codex")
}

func TestApprovalsAreReadAndKept(t *testing.T) {
	site := newSite(t, codex, nil)
	require.NoError(t, site.Connect(onPath).Apply())
	settings := homeFiles(t)[".codex/config.toml"] + "[mcp_servers.relic-sync.tools.remember]\napproval_mode = 'approve'\n"
	for _, event := range []string{"pre_tool_use", "post_tool_use", "session_start"} {
		assert.True(t, site.AwaitsApproval())
		settings += "[hooks.state.'" + inHome(".codex/hooks.json") + ":" + event + ":0:0']\ntrusted_hash = 'x'\n"
		save(t, ".codex/config.toml", settings)
	}
	assert.False(t, site.AwaitsApproval())
	assert.Empty(t, site.Connect(onPath).Changes)

	site = newSite(t, hermes, map[string]string{".hermes/shell-hooks-allowlist.json": `{"approvals":[
		{"event":"pre_tool_call","command":"relic-sync hook hermes"},{"event":"pre_llm_call","command":"relic-sync hook hermes"}]}`})
	require.NoError(t, site.Connect(Program{Binary: "/new/relic-sync"}).Apply())
	assert.True(t, site.AwaitsApproval())
	require.NoError(t, site.Connect(onPath).Apply())
	assert.Equal(t, runtime.GOOS == "windows", site.AwaitsApproval())
}

func TestWhatIsTheUsersOwnStays(t *testing.T) {
	theirs := map[string]string{
		".config/opencode/opencode.json":         `{"permission":{"external_directory":{"~/notes/**":"allow"}}}`,
		".config/opencode/plugins/relic-sync.js": "// mine\n",
	}
	site := newSite(t, openCode, theirs)
	assert.False(t, site.Lacks(inHome("notes/brain")))
	assert.ErrorContains(t, site.Connect(onPath).Apply(), "it is not our plugin")
	require.NoError(t, site.Disconnect().Apply())
	assert.Equal(t, theirs, homeFiles(t))
}

func TestTheUsersServerIsUpdatedAndNeverRemoved(t *testing.T) {
	home := filepath.ToSlash(t.TempDir())
	for _, c := range []struct {
		host           Host
		file, settings string
	}{
		{claude, ".claude.json", `{"mcpServers":{"relic-sync":{"type":"stdio","command":"BINARY","args":["mcp","--brain","/b"]}}}`},
		{claude, ".claude.json", `{"mcpServers":{"relic-sync":{"type":"stdio","command":"BINARY","args":["mcp"],"env":{"RELIC_SYNC_BRAIN":"/b"}}}}`},
		{claude, ".claude.json", `{"mcpServers":{"relic-sync":{"type":"stdio","command":"BINARY","args":["mcp"],"env":{"RELIC_SYNC_HOME":"` + home + `"}}}}`},
		{claude, ".claude.json", `{"mcpServers":{"relic-sync":{"command":"ssh","args":["desk","relic-sync","mcp"]}}}`},
		{claude, ".claude.json", `{"mcpServers":{"relic-sync":{"type":"http","url":"http://localhost"}}}`},
		{codex, ".codex/config.toml", "[mcp_servers.relic-sync]\ncommand = \"BINARY\"\nargs = ['mcp']\ncwd = '/b'\n"},
		{codex, ".codex/config.toml", "mcp_servers = { relic-sync = { command = \"BINARY\", args = ['--brain', '/b', 'mcp'] } }\n"},
		{openCode, ".config/opencode/opencode.json", `{"mcp":{"relic-sync":{"type":"local","command":["BINARY","mcp","--brain=/b"],"timeout":9}}}`},
	} {
		site := newSite(t, c.host, map[string]string{c.file: strings.Replace(c.settings, "BINARY", "/old/relic-sync", 1)})
		want := strings.Replace(c.settings, "BINARY", onPath.Binary, 1)
		require.NoError(t, site.Connect(onPath).Apply())
		require.NoError(t, site.Inspect())
		assert.Equal(t, want, homeFiles(t)[c.file])
		require.NoError(t, site.Disconnect().Apply())
		assert.Equal(t, want, homeFiles(t)[c.file])
		assert.Equal(t, inHome(c.file), site.UsersServer())
	}
}

func TestHooksKeepToTheUsersBrain(t *testing.T) {
	const handler = `{"hooks":[{"type":"command","command":"/old/relic-sync hook claude-code --brain %s","timeout":99,"statusMessage":"mine"}]}`
	site := newSite(t, claude, map[string]string{".claude/settings.json": fmt.Sprintf(`{"hooks":{"SessionStart":[`+handler+`,`+handler+`]}}`, "/a", "/b")})
	require.NoError(t, site.Connect(onPath).Apply())
	settings := homeFiles(t)[".claude/settings.json"]
	assert.Equal(t, 4, strings.Count(settings, `"relic-sync hook claude-code --brain /a || exit 1"`))
	assert.Contains(t, settings, `"relic-sync hook claude-code --brain /b || exit 1","timeout":99,"statusMessage":"mine"`)
	assert.Empty(t, site.Connect(onPath).Changes)
}

func TestOpenCodesOneWordStillAnswersForTheRest(t *testing.T) {
	const file = ".config/opencode/opencode.json"
	for old, want := range map[string]string{
		`{"permission":"ask"}`:                         `{"permission":{"*":"ask","external_directory":{"/b/*":"allow"}}}`,
		`{"permission":{"external_directory":"deny"}}`: `{"permission":{"external_directory":{"*":"deny","/b/*":"allow"}}}`,
	} {
		site := newSite(t, openCode, map[string]string{file: old})
		require.NoError(t, site.Grant([]string{"/b"}).Apply())
		assert.Equal(t, want, homeFiles(t)[file])
	}
}

func TestNoHostsFolderIsShared(t *testing.T) {
	newSite(t, claude, nil)
	t.Setenv("CODEX_HOME", inHome("work/codex"))
	for folder, want := range map[string]bool{
		"relic/brain": true, ".claudes": true,
		"": false, ".config": false, ".claude": false, ".gemini/tmp/a/memory": false, "work": false, ".codex": false,
	} {
		assert.Equal(t, want, IsShared(inHome(folder), profile.Generic), folder)
	}
	assert.False(t, IsShared(inHome("workspace"), profile.OpenClaw))
}

func TestApplyFollowsALinkAndKeepsTheMode(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	site := newSite(t, gemini, map[string]string{".gemini/other": ""})
	require.NoError(t, os.Symlink("dotfiles/gemini.json", inHome(".gemini/settings.json")))
	target := filepath.Join(site.dir, "dotfiles", "gemini.json")
	for i, mode := range []fs.FileMode{0o600, 0o666} {
		work := []Work{site.Connect(onPath), site.Disconnect()}[i]
		require.NoError(t, work.Apply())
		info, err := os.Stat(target)
		require.NoError(t, err)
		assert.Equal(t, mode, info.Mode())
		assert.EqualValues(t, len(work.Changes[0].New), info.Size())
		require.NoError(t, os.Chmod(target, 0o666))
	}
}

func TestApplyKeepsAChangeMadeWhileItAsked(t *testing.T) {
	site := newSite(t, claude, nil)
	work := site.Connect(onPath)
	save(t, ".claude.json", `{"a":1}`)
	require.NoError(t, work.Apply())
	assert.Equal(t, `{"a":1,"mcpServers":{"relic-sync":{"type":"stdio","command":"relic-sync","args":["mcp"]}}}`, homeFiles(t)[".claude.json"])
}
