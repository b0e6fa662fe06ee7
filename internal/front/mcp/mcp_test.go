package mcp

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/service"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	memory = "# Memory\n\n*Entries: 1*\n\n## Preferences\n\n- Likes rye bread [Host] | Importance: low\n"
	token  = "ghp_" + "R8kq2Lw7Zp4Xn1Vb6Tc9Yd3Hf5Jm0Gs8Ae2U"
)

type args = map[string]string

// desk is a client on a laptop of its own.
type desk struct {
	*testing.T
	laptop  app.Laptop
	session *sdk.ClientSession
}

func newDesk(t *testing.T) desk {
	t.Setenv("RELIC_SYNC_HOME", t.TempDir())
	laptop, err := app.Open(app.Options{})
	require.NoError(t, err)
	ours, theirs := sdk.NewInMemoryTransports()
	_, err = newServer(laptop).Connect(t.Context(), ours, nil)
	require.NoError(t, err)
	session, err := sdk.NewClient(&sdk.Implementation{Name: "Desk", Version: "1"}, nil).Connect(t.Context(), theirs, nil)
	require.NoError(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return desk{t, laptop, session}
}

// call returns the answer, which starts with "error: " if it is one.
func (d desk) call(tool string, arguments any) string {
	result, err := d.session.CallTool(d.Context(), &sdk.CallToolParams{Name: tool, Arguments: arguments})
	require.NoError(d, err)
	text := result.Content[0].(*sdk.TextContent).Text
	assert.NotRegexp(d, `relic-sync [a-z]+`, text, "the owner's commands")
	assert.LessOrEqual(d, len([]rune(text)), longestAnswer)
	if result.IsError {
		return "error: " + text
	}
	return text
}

func (d desk) save(folder, name, text string) {
	require.NoError(d, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o644))
}

func (d desk) ledger(folder string) string {
	data, err := os.ReadFile(filepath.Join(folder, "MEMORY.md"))
	require.NoError(d, err)
	return string(data)
}

func (d desk) newBrain(kind string) (folder string, b app.Brain) {
	folder = d.TempDir()
	d.save(folder, "MEMORY.md", memory)
	remote := &app.Connection{Name: "usb", URL: filepath.Join(d.TempDir(), "hub.git")}
	_, err := d.laptop.Init(d.Context(), app.Setup{Folder: folder, Profile: kind, Remote: remote})
	require.NoError(d, err)
	named, err := app.Open(app.Options{Brain: folder})
	require.NoError(d, err)
	b, err = named.Brain()
	require.NoError(d, err)
	return folder, b
}

func (d desk) ignore(folder, pattern string) {
	_, err := d.laptop.Init(d.Context(), app.Setup{Folder: folder, Patterns: app.Patterns{Ignore: []string{pattern}}})
	require.NoError(d, err)
}

func (d desk) apply(plan app.Plan, err error) {
	require.NoError(d, err)
	_, err = plan.Apply(d.Context())
	require.NoError(d, err)
}

func TestOnlyRememberWrites(t *testing.T) {
	d := newDesk(t)
	listed, err := d.session.ListTools(t.Context(), nil)
	require.NoError(t, err)
	onlyReads := map[string]bool{}
	for _, tool := range listed.Tools {
		onlyReads[tool.Name] = tool.Annotations.ReadOnlyHint
	}
	assert.Equal(t, map[string]bool{"status": true, "search": true, "read": true, "history": true, "remember": false}, onlyReads)
	assert.Contains(t, d.call("status", args{}), "error: no brain is set up")
}

func TestChoosingABrain(t *testing.T) {
	d := newDesk(t)
	notes, _ := d.newBrain("generic")
	assert.Equal(t, "Remembered in MEMORY.md of "+notes+".", d.call("remember", args{"text": "Bakes"}))
	project, _ := d.newBrain("claude-code")
	assert.Subset(t, strings.Split(d.call("remember", args{"text": "Sails"}), "\n"), []string{notes, project})
	assert.Contains(t, d.call("remember", args{"text": "Sails", "brain": project}), "project_sails.md")
	assert.Contains(t, d.call("read", args{"brain": t.TempDir()}), "error: there is no such brain")

	relic, _ := d.newBrain("relic")
	assert.Contains(t, d.call("remember", map[string]any{"text": "Rows", "category": nil}), relic)
	assert.Contains(t, d.call("status", args{}), relic+": This is the main brain.")
	assert.Equal(t, 3, strings.Count(d.call("search", args{"query": "RYE"}), "MEMORY.md:7: - Likes rye bread"))
	assert.Contains(t, d.call("history", args{"query": "rows"}), "+ Rows [Desk]")
	t.Chdir(project)
	assert.Equal(t, "MEMORY.md\nproject_sails.md", d.call("read", args{}))
}

func TestRememberLosesNoOtherWrite(t *testing.T) {
	for _, isServed := range []bool{false, true} {
		d := newDesk(t)
		folder, b := d.newBrain("relic")
		ctx, stop := context.WithCancel(t.Context())
		var serving, calls sync.WaitGroup
		if isServed {
			serving.Go(func() { assert.NoError(t, service.Run(ctx, service.Options{Brain: folder})) })
		}
		for i := range 8 {
			calls.Go(func() {
				assert.NotContains(t, d.call("remember", args{"text": fmt.Sprint("Owns boat ", i/2), "category": "Boats"}), "error")
			})
		}
		calls.Wait()
		assert.Contains(t, d.ledger(folder), "*Entries: 5*")
		assert.Equal(t, 1, strings.Count(d.ledger(folder), "## Boats"))
		committed, err := b.Show("MEMORY.md", "")
		require.NoError(t, err)
		assert.Equal(t, d.ledger(folder), string(committed.Data))

		// One agent writes from what it read before, and another has the file open.
		d.save(folder, "MEMORY.md", memory+"- Plays the oboe [Other] | Importance: low\n")
		d.call("remember", args{"text": "Swims"})
		open, err := os.OpenFile(filepath.Join(folder, "MEMORY.md"), os.O_APPEND|os.O_WRONLY, 0)
		require.NoError(t, err)
		d.call("remember", args{"text": "Dives"})
		_, err = open.WriteString("- Keeps bees [Other] | Importance: low\n")
		require.NoError(t, errors.Join(err, open.Close()))
		stop()
		serving.Wait()
		_, err = b.Sync(t.Context())
		require.NoError(t, err)
		for _, words := range []string{"boat 0", "boat 1", "boat 2", "boat 3", "oboe", "Swims", "Dives", "bees"} {
			assert.Equal(t, 1, strings.Count(d.ledger(folder), words), words)
		}
	}
}

func TestRememberOverrulesNothing(t *testing.T) {
	d := newDesk(t)
	folder, b := d.newBrain("generic")
	assert.Contains(t, d.call("remember", args{"text": "Key " + token}), "error: not remembered: it has what looks like a credential")

	project, _ := d.newBrain("claude-code")
	d.ignore(project, "project_*")
	assert.Contains(t, d.call("remember", args{"text": "Sails", "brain": project}), "project_sails.md does not sync")
	if os.Symlink(filepath.Join(folder, "MEMORY.md"), filepath.Join(project, "user_rows.md")) == nil {
		assert.Contains(t, d.call("remember", args{"text": "Rows", "category": "user", "brain": project}), "user_rows.md does not sync")
	}

	t.Chdir(folder)
	d.apply(b.PlanPause(t.Context(), time.Hour))
	assert.Contains(t, d.call("remember", args{"text": "Bakes"}), "is paused until")
	assert.Contains(t, d.call("status", args{}), "syncing is paused until")
	assert.Equal(t, []string{memory, memory}, []string{d.ledger(folder), d.ledger(project)})
}

func TestNothingPrivateIsShown(t *testing.T) {
	d := newDesk(t)
	folder, _ := d.newBrain("relic")
	d.save(folder, "chat.md", "Hello.\n")
	d.call("status", args{})
	d.save(folder, "chat.md", "Hello.\n\nThe word is rosebud.\n")
	require.Contains(t, d.call("search", args{"query": "rosebud"}), "chat.md")
	d.ignore(folder, "chat.md")
	d.save(folder, ".env", "WORD=rosebud\n")
	d.save(folder, "../outside.md", "rosebud\n")
	_ = os.Symlink(filepath.Join(folder, "../outside.md"), filepath.Join(folder, "link.md"))
	d.save(folder, "MEMORY.md", "Its word is "+token+"\n")
	all := d.call("status", args{})
	require.Contains(t, all, "Rejected")
	d.save(folder, "MEMORY.md", memory+"- Its word is "+token+" [Host] | Importance: low\n")

	for _, path := range []string{"chat.md", ".env", "../outside.md", filepath.Join(folder, "../outside.md"), "link.md", ".relic-sync/rules.toml", ".relic-sync", ".."} {
		assert.Contains(t, d.call("read", args{"path": path}), "error: the brain syncs no such file", path)
		all += d.call("history", args{"path": path})
	}
	all += d.call("read", args{}) + d.call("read", args{"path": "MEMORY.md"}) + d.call("search", args{"query": "word"}) + d.call("history", args{}) + d.call("status", args{})
	assert.Contains(t, all, "Its word is [")
	assert.NotRegexp(t, "rosebud|chat.md|"+token[4:12], all)
	assert.Equal(t, "No memory has all of those words.", d.call("search", args{"query": token[:9]}))
	assert.Contains(t, d.call("remember", args{"text": "Bakes"}), "stays on this machine for now")
}

func TestHistoryHidesOnlyTheLocalPartOfAChange(t *testing.T) {
	d := newDesk(t)
	folder, b := d.newBrain("relic")
	d.save(folder, "MEMORY.md", memory+"- Moved to Bergen [Host] | Importance: low\n")
	for _, chat := range []string{"- rosebud\n", "- rosebud\n- sled\n"} {
		d.save(folder, "chat.md", chat)
		_, err := b.Sync(t.Context())
		require.NoError(t, err)
	}
	d.ignore(folder, "chat.md")
	for _, query := range []map[string]any{{}, {"path": "MEMORY.md"}, {"query": "bergen", "limit": 1}, {"limit": 2}} {
		changes := d.call("history", query)
		assert.Contains(t, changes, "+ Moved to Bergen", query)
		assert.NotRegexp(t, "chat|rosebud|sled", changes)
	}
	for _, query := range []args{{"query": "rosebud"}, {"path": "chat.md"}} {
		assert.Equal(t, "No change was found.", d.call("history", query))
	}
}

func TestRequestsAreAnsweredAfterTheInputEnds(t *testing.T) {
	d := newDesk(t)
	folder, _ := d.newBrain("relic")
	const remember = `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"remember","arguments":{"text":"Bakes","category":%q}}}` + "\n"
	requests := `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"D","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
` + fmt.Sprintf(remember+remember, 2, "Anna", 3, "Bob")
	var answers strings.Builder
	require.NoError(t, Serve(t.Context(), d.laptop, strings.NewReader(requests), &answers))
	assert.Equal(t, 2, strings.Count(answers.String(), "Remembered in"), answers.String())
	assert.Equal(t, 2, strings.Count(d.ledger(folder), "- Bakes [D]"))
}

func TestLongAnswersAreBounded(t *testing.T) {
	d := newDesk(t)
	folder, _ := d.newBrain("generic")
	var long strings.Builder
	for i := range 100 {
		fmt.Fprintf(&long, "- %s plank %d\n", strings.Repeat("木", 600), i)
	}
	d.save(folder, "long.md", long.String())
	found := d.call("search", args{"query": "plank"})
	assert.Equal(t, mostMatches, strings.Count(found, "plank"))
	assert.Contains(t, found, "There are more")
	assert.Contains(t, d.call("read", map[string]any{"path": "long.md", "page": 10}), "plank 99\n\n[Page 10 of 10.]")
	assert.Contains(t, d.call("read", map[string]any{"path": "long.md", "page": 11}), "error: there is no page 11")
}
