package service_test

import (
	"context"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/internal/dev/gittest"
	"github.com/relic-sync/relic-sync/internal/engine"
	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/engine/remotes"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/internal/store/state"
	"github.com/relic-sync/relic-sync/service"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type laptop struct {
	t     *testing.T
	store state.Store
	stop  func()
}

func newLaptop(t *testing.T, remote *remotes.Connection) *laptop {
	home, err := state.DefaultHome()
	require.NoError(t, err)
	store, err := home.FindOrCreate(filepath.Join(t.TempDir(), "brain"))
	require.NoError(t, err)
	p := &laptop{t: t, store: store}
	p.configure(func(config *state.Config) { config.Notifications = false })
	require.NoError(t, p.do(control.Request{Op: control.Init, Setup: engine.Setup{Remote: remote}}))
	return p
}

func isolate(t *testing.T) {
	gittest.Isolate(t)
	t.Setenv("RELIC_SYNC_HOME", t.TempDir())
}

func (p *laptop) configure(change func(*state.Config)) {
	config, err := p.store.Config()
	require.NoError(p.t, err)
	change(&config)
	require.NoError(p.t, p.store.SaveConfig(config))
}

func (p *laptop) do(request control.Request) error {
	return control.Do(p.t.Context(), p.store, request, control.Observer{})
}

func (p *laptop) run() *laptop {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	path := p.store.Brain
	running.Go(func() { assert.NoError(p.t, service.Run(ctx, service.Options{Brain: path})) })
	p.stop = func() {
		cancel()
		running.Wait()
	}
	p.t.Cleanup(p.stop)
	p.await("running", func() bool { return p.live().Watching })
	return p
}

func (p *laptop) live() control.Live {
	live, _ := control.Ask(p.store)
	return live
}

func (p *laptop) await(what string, condition func() bool) {
	require.Eventually(p.t, condition, time.Minute, 10*time.Millisecond, what)
}

func (p *laptop) memory() string { return filepath.Join(p.store.Brain, "MEMORY.md") }

func (p *laptop) remember(text string) {
	file, err := os.OpenFile(p.memory(), os.O_APPEND|os.O_WRONLY, 0)
	require.NoError(p.t, err)
	defer file.Close()
	_, err = file.WriteString("- " + text + "\n")
	require.NoError(p.t, err)
}

func (p *laptop) awaitMemory(text string) {
	p.await(text+" in the folder", func() bool {
		data, _ := os.ReadFile(p.memory())
		return strings.Contains(string(data), text)
	})
}

func (p *laptop) awaitCommit(text string) {
	p.await(text+" in the history", func() bool {
		view, err := history.OpenView(p.store)
		if err != nil {
			return false
		}
		defer view.Close()
		data, _ := view.Repo.Read(view.Tree, "MEMORY.md")
		return strings.Contains(string(data), text)
	})
}

func TestTwoServicesSyncThroughAPath(t *testing.T) {
	isolate(t)
	hub := &remotes.Connection{Name: "origin", URL: filepath.Join(t.TempDir(), "hub.git")}
	a, b := newLaptop(t, hub).run(), newLaptop(t, nil).run()
	require.NoError(t, b.do(control.Request{Op: control.AddRemote, Connection: *hub}))
	a.remember("from a")
	b.remember("from b")
	a.awaitMemory("from b")
	b.awaitMemory("from a")
	a.awaitCommit("from a")

	require.NoError(t, os.WriteFile(a.memory(), []byte("wiped\n"), 0o644))
	a.awaitMemory("from a")
	log, err := os.ReadFile(a.store.LogPath())
	require.NoError(t, err)
	assert.Contains(t, string(log), "rejected  MEMORY.md")
}

func TestTwoServicesSyncThroughTheNetwork(t *testing.T) {
	for name, serve := range map[string]func(t *testing.T) (remotes.Connection, []string){
		"SSH": func(t *testing.T) (remotes.Connection, []string) {
			server := gittest.StartSSH(t)
			return remotes.Connection{URL: server.URL(gittest.Bare(t, t.TempDir(), "main"))}, server.Env()
		},
		"HTTPS": func(t *testing.T) (remotes.Connection, []string) {
			server := gittest.StartHTTPS(t)
			gittest.Bare(t, filepath.Join(server.Root, "hub.git"), "main")
			return remotes.Connection{URL: server.URL("hub.git"), Token: gittest.Token}, server.Env()
		},
	} {
		t.Run(name, func(t *testing.T) {
			isolate(t)
			hub, env := serve(t)
			gittest.Setenv(t, env)
			hub.Name = "origin"
			a, b := newLaptop(t, &hub).run(), newLaptop(t, &hub).run()
			a.remember("from a")
			a.await("the push", func() bool {
				log, _ := os.ReadFile(a.store.LogPath())
				return strings.Count(string(log), "pushed") == 2
			})
			// The push that b loses makes it fetch, long before its next poll.
			b.remember("from b")
			b.awaitMemory("from a")
			a.awaitMemory("from b")
			for _, name := range []string{a.store.LogPath(), a.store.ConfigPath()} {
				text, err := os.ReadFile(name)
				require.NoError(t, err)
				assert.NotContains(t, string(text), gittest.Token)
			}
		})
	}
}

func TestPushesArePacedAndAStopLeavesNoneBehind(t *testing.T) {
	isolate(t)
	server := gittest.StartHTTPS(t)
	gittest.Setenv(t, server.Env())
	hub := gittest.Bare(t, filepath.Join(server.Root, "hub.git"), "main")
	pushed := func() string { return gittest.Git(t, hub, "show", "main:MEMORY.md") }
	start := time.Now()
	a := newLaptop(t, &remotes.Connection{Name: "origin", URL: server.URL("hub.git"), Token: gittest.Token}).run()
	for i := range 6 {
		a.remember("synced " + strconv.Itoa(i))
		require.NoError(t, a.do(control.Request{Op: control.Sync}))
		require.Contains(t, pushed(), "synced "+strconv.Itoa(i))
	}
	var pushes atomic.Int64
	server.Intercept(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/git-receive-pack") {
			pushes.Add(1)
		}
		server.ServeHTTP(w, r)
	})
	for i := range 10 {
		a.remember("saved " + strconv.Itoa(i))
		a.awaitCommit("saved " + strconv.Itoa(i))
	}
	assert.LessOrEqual(t, pushes.Load(), int64(time.Since(start)/(10*time.Second)))
	assert.Empty(t, a.live().Notes.Remotes["origin"].Error)
	a.remember("saved at the last moment")
	a.stop()
	assert.Contains(t, pushed(), "saved 9")
	assert.Contains(t, pushed(), "saved at the last moment")
}

func TestTheServicePushesOnceTheServerHasHadItsRest(t *testing.T) {
	isolate(t)
	server := gittest.StartHTTPS(t)
	gittest.Setenv(t, server.Env())
	hub := gittest.Bare(t, filepath.Join(server.Root, "hub.git"), "main")
	a := newLaptop(t, &remotes.Connection{Name: "origin", URL: server.URL("hub.git"), Token: gittest.Token}).run()
	server.Intercept(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "1")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	a.remember("later")
	a.await("the status", func() bool {
		return strings.Contains(a.live().Notes.Remotes["origin"].Error, "asked for no requests until")
	})
	server.Intercept(nil)
	a.await("the push", func() bool { return strings.Contains(gittest.Git(t, hub, "show", "main:MEMORY.md"), "later") })
}

func TestSilentRemoteDelaysNothingElse(t *testing.T) {
	isolate(t)
	hub := &remotes.Connection{Name: "origin", URL: filepath.Join(t.TempDir(), "hub.git")}
	a, b := newLaptop(t, hub), newLaptop(t, hub)
	a.configure(func(config *state.Config) {
		config.Remotes = append([]state.Remote{{Name: "silent", URL: "https://" + gittest.Listen(t).Addr().String() + "/brain.git"}}, config.Remotes...)
	})
	a.run().remember("regardless")
	b.run().awaitMemory("regardless")
	assert.Zero(t, a.live().Notes.Remotes["silent"].LastSync)
}

func TestGitGCUnderARunningServiceBreaksNothing(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a file that Go holds open cannot be swapped there")
	}
	isolate(t)
	hub := &remotes.Connection{Name: "origin", URL: filepath.Join(t.TempDir(), "hub.git")}
	a, b := newLaptop(t, hub).run(), newLaptop(t, hub).run()
	held, err := os.OpenFile(a.memory(), os.O_APPEND|os.O_WRONLY, 0)
	require.NoError(t, err)
	defer held.Close()
	for _, round := range []string{"first", "second"} {
		b.remember(round + " from b")
		a.awaitMemory(round + " from b")
		_, err = held.WriteString("- " + round + " through the old descriptor\n")
		require.NoError(t, err)
		b.awaitMemory(round + " through the old descriptor")
		require.NoError(t, a.do(control.Request{Op: control.Sync}))
		for _, repository := range []string{a.store.Repository(), hub.URL} {
			gittest.Git(t, repository, "gc", "--quiet", "--prune=now")
			gittest.Git(t, repository, "fsck", "--strict", "--no-dangling")
		}
	}
	require.NoError(t, a.do(control.Request{Op: control.Sync}))
}

func TestSecondServiceIsRefused(t *testing.T) {
	isolate(t)
	a := newLaptop(t, nil).run()
	assert.ErrorContains(t, service.Run(t.Context(), service.Options{Brain: a.store.Brain}), "already running")
}

func TestServiceFollowsAMovedBrain(t *testing.T) {
	isolate(t)
	a := newLaptop(t, nil).run()
	old, moved := a.store.Brain, filepath.Join(t.TempDir(), "moved")
	require.NoError(t, os.Rename(old, moved))
	home, err := state.DefaultHome()
	require.NoError(t, err)
	a.store, err = home.Find(moved)
	require.NoError(t, err)
	require.NoError(t, a.do(control.Request{Op: control.Sync}))
	a.await("watching the new place", func() bool { return a.live().Watching && a.live().Brain == moved })
	a.remember("after the move")
	a.awaitCommit("after the move")
	assert.NoDirExists(t, old)
	_, found := home.MovedFrom(old)
	assert.True(t, found, "an installed service would start a new brain at the old place")
}

func TestServiceMakesWayForARepair(t *testing.T) {
	isolate(t)
	a := newLaptop(t, &remotes.Connection{Name: "origin", URL: filepath.Join(t.TempDir(), "hub.git")}).run()
	require.NoError(t, control.Repair(t.Context(), a.store, control.Observer{}))
	a.await("running again", func() bool { return a.live().Watching })
	a.remember("after the repair")
	a.awaitCommit("after the repair")
}

func TestStateIsPrivateAndItsPathMayBeLong(t *testing.T) {
	isolate(t)
	t.Setenv("RELIC_SYNC_HOME", filepath.Join(t.TempDir(), strings.Repeat("long", 40)))
	a := newLaptop(t, nil).run()
	require.NoError(t, a.do(control.Request{Op: control.Sync}))
	if runtime.GOOS == "windows" {
		return
	}
	address, err := a.store.Read("socket.address")
	require.NoError(t, err)
	for _, path := range []string{a.store.Path, a.store.LogPath(), a.store.ConfigPath(), string(address), filepath.Dir(string(address))} {
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.Equal(t, fs.FileMode(0), info.Mode().Perm()&0o077, path)
	}
}

func TestLostConfigIsNoFreshStart(t *testing.T) {
	isolate(t)
	a := newLaptop(t, nil)
	require.NoError(t, os.Remove(filepath.Join(a.store.Path, "config.toml")))
	home, err := state.DefaultHome()
	require.NoError(t, err)
	store, err := home.FindOrCreate(a.store.Brain)
	require.NoError(t, err)
	assert.Equal(t, a.store, store)
	assert.NoError(t, a.do(control.Request{Op: control.Init}))
}

func TestServicePacksItsHistory(t *testing.T) {
	isolate(t)
	a := newLaptop(t, nil).run()
	packs := func() int {
		found, _ := filepath.Glob(filepath.Join(a.store.Repository(), "objects", "pack", "*.pack"))
		return len(found)
	}
	before := packs()
	for n := range 80 {
		a.remember("note " + strconv.Itoa(n))
		require.NoError(t, a.do(control.Request{Op: control.Sync}))
	}
	a.await("a new pack", func() bool { return packs() > before })
}
