package engine_test

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/dev/disktest"
	"github.com/relic-sync/relic-sync/internal/engine"
	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/engine/event"
	"github.com/relic-sync/relic-sync/internal/engine/remotes"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/internal/store/state"
	"github.com/stretchr/testify/require"
)

const (
	memory  = "MEMORY.md"
	soul    = "SOUL.md"
	session = "SESSIONS/2026-06/2026-06-01.md"
	archive = "ARCHIVE/2026-05.raw.md"
	skill   = "SKILLS/bread/README.md"
	hub     = "/net/hub.git"
)

func entry(text string) string { return "- " + text + " [Host-Moss] | Importance: low\n" }

// token is built at run time so that the source holds nothing that looks like a credential.
var token = "gh" + "p_" + "Zt4Kq9Wm2Xv7Lb1Rn8Hc5Jd3Fg6Ys0PaEu4T"

func testBrain() map[string]string {
	return map[string]string{
		soul:      "# Soul\n\n## Name\n\nMoss\n\n## Core Mission\n\nKeep the bakery's books.\n\n## Values\n\n- Thrift\n- Candour\n",
		"USER.md": "# User\n\n## Preferred Name\n\nIda\n\n## Habits\n\n- Wakes at four\n",
		memory: "# Memory\n\n*Entries: 3*\n\n## Preferences\n\n" + entry("Likes rye") + entry("Dislikes mornings off") +
			"\n## Events\n\n" + entry("Bought a second oven"),
		session: "# Flour\n\n**Ida**: how much is left?\n**Moss**: nine sacks\n",
		archive: "# Memory\n\n" + entry("Opened the shop"),
		skill:   "# Bread\n\n1. Mix\n2. Rest\n3. Fold\n4. Shape\n5. Bake\n",
	}
}

// lab is some laptops and remotes on a disk in memory, with a clock that only the test moves.
type lab struct {
	t       require.TestingT
	disk    *disktest.Disk
	elapsed *atomic.Int64
}

func newLab(t require.TestingT) *lab {
	l := &lab{t: t, elapsed: &atomic.Int64{}}
	l.disk = disktest.New(disktest.Options{Now: l.now})
	require.NoError(t, l.disk.Mount("/net", disktest.Linux))
	return l
}

func (l *lab) now() time.Time {
	return time.Date(2026, 6, 1, 9, 0, 0, 0, time.UTC).Add(time.Duration(l.elapsed.Load()))
}

func (l *lab) wait(duration time.Duration) { l.elapsed.Add(int64(duration)) }

// fork copies the disk, so that many runs can start from one state.
func (l *lab) fork(t require.TestingT) *lab {
	return &lab{t: t, disk: l.disk.Clone(), elapsed: l.elapsed}
}

type laptop struct {
	*lab
	*engine.Engine
	name    string
	skew    time.Duration
	process *disktest.Process

	mu     sync.Mutex
	events []event.Event
}

// laptop makes a machine with these files in a brain that is not set up yet.
func (l *lab) laptop(name string, personality disktest.Personality, files map[string]string) *laptop {
	require.NoError(l.t, l.disk.Mount("/"+name, personality))
	p := &laptop{lab: l, name: name}
	require.NoError(l.t, l.disk.MkdirAll(p.store().Path))
	require.NoError(l.t, p.store().SaveConfig(state.Config{Brain: p.path(""), Machine: name}))
	for name, text := range files {
		p.write(name, text)
	}
	return p.start()
}

func (l *lab) alone() *laptop {
	a := l.laptop("a", disktest.Linux, testBrain())
	require.NoError(l.t, a.Init(context.Background(), engine.Setup{}, nil))
	return a
}

func (l *lab) pair() (a, b *laptop) {
	return l.laptop("a", disktest.Linux, testBrain()).join(hub), l.laptop("b", disktest.Linux, nil).join(hub)
}

// reopen starts a laptop that the disk already has.
func (l *lab) reopen(name string) *laptop { return (&laptop{lab: l, name: name}).start() }

func (p *laptop) store() state.Store {
	return state.Store{System: p.disk, ID: p.name, Path: "/" + p.name + "/state", Brain: p.path("")}
}

// start kills the laptop's process, if it has one, and starts another.
func (p *laptop) start() *laptop {
	if p.process != nil {
		p.process.Kill()
	}
	p.process = p.disk.Process(nil)
	store := p.store()
	store.System = p.process
	var err error
	p.Engine, err = engine.Open(store, func() time.Time { return p.now().Add(p.skew) })
	require.NoError(p.t, err)
	p.Events.Subscribe(p.hear)
	return p
}

func (p *laptop) hear(e event.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.events = append(p.events, e)
}

func (p *laptop) heard(kind event.Kind) []string {
	var texts []string
	for _, e := range p.events {
		if e.Kind == kind {
			texts = append(texts, e.String())
		}
	}
	return texts
}

func (p *laptop) tryJoin(connection remotes.Connection) error {
	connection.Name = strings.TrimSuffix(path.Base(connection.URL), ".git")
	return p.Init(context.Background(), engine.Setup{Remote: &connection}, nil)
}

func (p *laptop) join(url string) *laptop {
	require.NoError(p.t, p.tryJoin(remotes.Connection{URL: url}))
	return p
}

// trySync is Sync with the remotes taken in turn, so that a seed always plays out the same way.
func (p *laptop) trySync() error {
	err := p.Capture(nil)
	for _, intent := range []remotes.Intent{remotes.Poll, remotes.Send} {
		for _, remote := range p.Config().Remotes {
			if err == nil {
				err = p.Exchange(context.Background(), remote.Name, intent, nil)
			}
		}
	}
	return err
}

func (p *laptop) sync() { require.NoError(p.t, p.trySync(), p.name) }

func (p *laptop) notice(paths ...string) { require.NoError(p.t, p.Notice(paths)) }

func (p *laptop) path(name string) string { return path.Join("/", p.name, "brain", name) }

func (p *laptop) write(name, text string) {
	require.NoError(p.t, p.disk.MkdirAll(path.Dir(p.path(name))))
	require.NoError(p.t, p.disk.WriteFile(p.path(name), text))
}

func (p *laptop) append(name, text string) { require.NoError(p.t, p.disk.Append(p.path(name), text)) }

func (p *laptop) remove(name string) { require.NoError(p.t, p.disk.Remove(p.path(name))) }

func (p *laptop) replace(name, old, text string) {
	require.Contains(p.t, p.read(name), old)
	p.write(name, strings.Replace(p.read(name), old, text, 1))
}

// read returns "" for a missing file.
func (p *laptop) read(name string) string {
	text, _ := p.disk.ReadFile(p.path(name))
	return text
}

func (p *laptop) files() map[string]string { return p.disk.Files(p.path(""), brain.OwnDir) }

func (p *laptop) view(look func(*history.View)) {
	view, err := history.OpenView(p.store())
	require.NoError(p.t, err)
	defer view.Close()
	look(view)
}

func (p *laptop) head() (head brain.ID) {
	p.view(func(view *history.View) { head = view.Head })
	return head
}

func (p *laptop) committed(name string) (text string) {
	p.view(func(view *history.View) {
		data, err := view.Repo.Read(view.Tree, name)
		require.NoError(p.t, err)
		text = string(data)
	})
	return text
}

func (p *laptop) message() (message history.Message) {
	p.view(func(view *history.View) {
		commit, err := view.Repo.ReadCommit(view.Head)
		require.NoError(p.t, err)
		message = history.ParseMessage(commit.Message)
	})
	return message
}

func (p *laptop) rejected() (all []history.Rejection) {
	p.view(func(view *history.View) {
		var err error
		all, err = view.Repo.RecentRejections(view.Rejections, time.Time{}, -1)
		require.NoError(p.t, err)
	})
	return all
}

func (p *laptop) problems() (paths []string) {
	for _, problem := range p.Notebook.Notes().Problems {
		paths = append(paths, problem.Path)
	}
	return paths
}

// ownerWrites changes a file, or removes it if text is "", as the owner's commands do.
func (p *laptop) ownerWrites(name, text string) error {
	amendment := amend.Amendment{Subject: "Edit " + name}
	write := amend.Write{Path: name, Seen: brain.File{ID: brain.BlobID([]byte(p.read(name)))}}
	if text != "" {
		write.Written = amendment.Content([]byte(text), false)
	}
	amendment.Writes = []amend.Write{write}
	return p.Amend(amendment, nil)
}

// converge syncs in turn until a whole round changes nothing, and checks that all then agree.
func converge(laptops ...*laptop) {
	t := laptops[0].t
	var before []brain.ID
	for round := 0; ; round++ {
		require.Less(t, round, 10, "the laptops never go quiet")
		var heads []brain.ID
		for _, p := range laptops {
			p.sync()
			heads = append(heads, p.head())
		}
		if slices.Equal(heads, before) {
			break
		}
		before = heads
	}
	for i, p := range laptops {
		require.Equal(t, before[0], before[i], "%s is on another commit", p.name)
		require.Equal(t, laptops[0].files(), p.files(), "%s has other files", p.name)
	}
}

// clone is someone who commits to a remote with stock git and no guard.
type clone struct {
	*lab
	repo   history.History
	remote *gitstore.Remote
	tip    brain.ID
}

func (l *lab) clone(url string) *clone {
	repo, err := gitstore.Init(l.disk, fmt.Sprintf("/net/clone-of-%s", path.Base(url)))
	require.NoError(l.t, err)
	c := &clone{lab: l, repo: history.History{Repo: repo}}
	c.remote, err = repo.Remote(gitstore.RemoteConfig{Name: "origin", URL: url})
	require.NoError(l.t, err)
	require.NoError(l.t, c.remote.Create())
	return c.pull()
}

func (c *clone) pull() *clone {
	var err error
	c.tip, err = c.remote.Fetch(context.Background(), nil)
	require.NoError(c.t, err)
	return c
}

func (c *clone) read(name string) string {
	tree, err := c.repo.TreeOf(c.tip)
	require.NoError(c.t, err)
	data, err := c.repo.Read(tree, name)
	require.NoError(c.t, err)
	return string(data)
}

// push commits the files, "" removing one.
func (c *clone) push(message string, files map[string]string) brain.ID {
	edits := brain.Edits{}
	for name, text := range files {
		if edits[name] = (brain.File{}); text != "" {
			id, err := c.repo.PutBlob([]byte(text))
			require.NoError(c.t, err)
			edits[name] = brain.File{ID: id}
		}
	}
	tree, err := c.repo.TreeOf(c.tip)
	require.NoError(c.t, err)
	tree, err = c.repo.EditTree(tree, edits)
	require.NoError(c.t, err)
	c.tip, err = c.repo.PutCommit(gitstore.Commit{Tree: tree, Parents: history.Present(c.tip), Author: "web", Time: c.now(), Message: message + "\n"})
	require.NoError(c.t, err)
	require.NoError(c.t, c.repo.Flush(c.tip))
	require.NoError(c.t, c.remote.Push(context.Background(), c.tip, nil))
	return c.tip
}
