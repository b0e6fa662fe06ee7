package engine_test

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/internal/dev/disktest"
	"github.com/relic-sync/relic-sync/internal/engine/remotes"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var faultStride = flag.Int("stride", 53, "try every n-th filesystem operation in the fault and race tests; 1 tries all")

// firstFault says which operation of each stride to try. CI varies RELIC_SYNC_FAULT_SEED, so that in time it tries them all.
func firstFault(t *testing.T, offset int) int {
	seed, err := strconv.Atoi(cmp.Or(os.Getenv("RELIC_SYNC_FAULT_SEED"), "0"))
	require.NoError(t, err)
	t.Logf("RELIC_SYNC_FAULT_SEED=%d", seed)
	return (seed + offset) % *faultStride
}

// busyRound leaves laptop a with a round to do that has a commit, a move, a rescue, a put-back, a merge and a push.
func busyRound(t *testing.T) *lab {
	l := newLab(t)
	a, b := l.pair()
	a.write("INBOX/old.txt", "an export\n")
	converge(a, b)
	l.wait(time.Hour)
	b.append(memory, entry("from b"))
	b.append(session, "said on b\n")
	b.replace(skill, "2. Rest", "2. Rest well")
	b.write("PROJECTS/new/plan.md", "a plan\n")
	b.sync()
	l.wait(2 * time.Minute)
	a.sync()
	b.append(memory, entry("again from b"))
	b.append(session, "said again on b\n")
	b.write("PROJECTS/other/plan.md", "another plan\n")
	b.sync()
	l.wait(time.Second)
	a.write(memory, entry("meant as an append"))
	a.append(session, "said on a\n")
	a.remove(archive)
	require.NoError(t, l.disk.Rename(a.path("INBOX/old.txt"), a.path("INBOX/new.txt")))
	return l
}

// eachOperation runs try for operations spread over the round, each time on a copy of the lab.
func eachOperation(t *testing.T, start *lab, offset int, try func(t *testing.T, l *lab, a *laptop, index int)) {
	a := start.fork(t).reopen("a")
	before := a.process.Ops()
	a.sync()
	for index := before + firstFault(t, offset); index < a.process.Ops(); index += *faultStride {
		t.Run(fmt.Sprint(index), func(t *testing.T) {
			t.Parallel()
			l := start.fork(t)
			try(t, l, l.reopen("a"), index)
		})
	}
}

func TestEveryFaultInARoundHeals(t *testing.T) {
	start := busyRound(t)
	clean := start.fork(t).reopen("a")
	before := clean.files()
	clean.sync()
	want := clean.files()
	require.Len(t, clean.rejected(), 2)

	dead := func(cut func(l *lab, index int)) func(*lab, *laptop, int) {
		return func(l *lab, a *laptop, index int) {
			a.process.SetHook(disktest.At(index, func(disktest.Op) error { return disktest.ErrKilled }))
			_ = a.trySync()
			cut(l, index)
			// Breaking a stale lock takes five seconds of real time, and is tested in gitstore.
			require.NoError(l.t, l.disk.Remove(hub+"/refs/heads/main.lock"))
			a.start()
		}
	}
	faults := map[string]func(l *lab, a *laptop, index int){
		"kill":              dead(func(*lab, int) {}),
		"power cut":         dead(func(l *lab, _ int) { l.disk.PowerCut("/") }),
		"partial power cut": dead(func(l *lab, index int) { l.disk.PartialPowerCut("/", uint64(index)) }),
		"one I/O error": func(l *lab, a *laptop, index int) {
			a.process.SetHook(disktest.At(index, func(disktest.Op) error { return syscall.EIO }))
			_ = a.trySync()
			require.NoError(l.t, l.disk.Remove(hub+"/refs/heads/main.lock"))
		},
		"full disk": func(_ *lab, a *laptop, index int) {
			count := a.process.Ops()
			a.process.SetHook(func(op disktest.Op) error {
				if count++; count > index && slices.Contains([]disktest.Kind{disktest.Write, disktest.Create, disktest.Mkdir}, op.Kind) {
					return syscall.ENOSPC
				}
				return nil
			})
			if err := a.trySync(); err != nil {
				assert.NotContains(a.t, err.Error(), "damaged")
			}
		},
	}
	for offset, name := range slices.Sorted(maps.Keys(faults)) {
		t.Run(name, func(t *testing.T) {
			eachOperation(t, start, offset, func(t *testing.T, l *lab, a *laptop, index int) {
				faults[name](l, a, index)
				for name, text := range a.files() {
					whole := text == before[name] || text == want[name] || name == memory && strings.Contains(text, "Likes rye")
					assert.True(t, whole, "%s is half-written: %q", name, text)
				}
				a.process.SetHook(nil)
				converge(a, l.reopen("b"))
				assert.Equal(t, want, a.files())
				assert.Len(t, a.rejected(), 2, "a fault was blamed on the user")
				assert.Empty(t, a.problems())
				requireTidy(a)
			})
		})
	}
}

// requireTidy checks that a later start leaves a sound history and no stray file.
func requireTidy(p *laptop) {
	for range 2 {
		p.skew += 2 * time.Minute
		p.sync()
	}
	p.start().sync()
	p.skew += 2 * time.Minute
	p.sync()
	own := slices.Sorted(maps.Keys(p.disk.Files(p.path(brain.OwnDir))))
	require.Equal(p.t, []string{".gitignore", "NOTICES.md", "id"}, own)
	for name := range p.disk.Files(p.store().Path) {
		require.NotRegexp(p.t, `te?mp|\.lock$|position`, path.Base(name), "%s was left behind", name)
	}
	p.view(func(view *history.View) { require.NoError(p.t, view.Repo.Verify(context.Background(), nil)) })
}

func TestEveryRacingWriteSurvivesOnce(t *testing.T) {
	start := busyRound(t)
	racing := entry("racing")
	writers := map[string]func(a *laptop, name string) func(){
		"append": func(a *laptop, name string) func() { return func() { a.append(name, racing) } },
		"temp and rename": func(a *laptop, name string) func() {
			return func() { require.NoError(a.t, a.disk.Save(a.path(name), a.read(name)+racing)) }
		},
		"read first, rename later": func(a *laptop, name string) func() {
			read := a.read(name)
			return func() { require.NoError(a.t, a.disk.Save(a.path(name), read+racing)) }
		},
		"held open": func(a *laptop, name string) func() {
			held, err := a.disk.Hold(a.path(name))
			require.NoError(a.t, err)
			return func() { held.Append(racing) }
		},
	}
	for offset, kind := range slices.Sorted(maps.Keys(writers)) {
		t.Run(kind, func(t *testing.T) {
			eachOperation(t, start, offset, func(t *testing.T, l *lab, a *laptop, index int) {
				writes := []func(){writers[kind](a, memory), writers[kind](a, session)}
				race := func(disktest.Op) error {
					for _, write := range writes {
						write()
					}
					writes = nil
					return nil
				}
				a.process.SetHook(disktest.At(index, race))
				a.sync()
				require.NoError(t, race(disktest.Op{}))
				b := l.reopen("b")
				converge(a, b)
				for _, text := range []string{"racing", "meant as an append", "again from b", "Likes rye"} {
					assert.Equal(t, 1, strings.Count(b.read(memory), text), "%s in:\n%s", text, b.read(memory))
				}
				for _, text := range []string{"racing", "said on a", "said again on b"} {
					assert.Equal(t, 1, strings.Count(b.read(session), text), "%s in:\n%s", text, b.read(session))
				}
				assert.Empty(t, b.rejected(), "a's commits were illegal")
			})
		})
	}
}

func TestLateWriteSurvivesEveryCrashOnce(t *testing.T) {
	start := newLab(t)
	a, b := start.pair()
	held, err := start.disk.Hold(a.path(session))
	require.NoError(t, err)
	b.append(session, "ok\nfrom b\n")
	b.sync()
	a.sync()
	held.Append("ok\n")
	eachOperation(t, start, 0, func(t *testing.T, l *lab, a *laptop, index int) {
		a.process.SetHook(disktest.At(index, func(disktest.Op) error { return disktest.ErrKilled }))
		_ = a.trySync()
		l.disk.PowerCut("/")
		require.NoError(t, l.disk.Remove(hub+"/refs/heads/main.lock"))
		a.start().sync()
		assert.Equal(t, testBrain()[session]+"ok\nfrom b\nok\n", a.read(session))
	})
}

func TestSetupSurvivesEveryCrash(t *testing.T) {
	start := newLab(t)
	start.laptop("b", disktest.Linux, testBrain()).join(hub)
	start.laptop("a", disktest.Linux, map[string]string{"INBOX/mine.txt": "mine\n"})
	want := testBrain()
	want["INBOX/mine.txt"] = "mine\n"
	clean := start.fork(t).reopen("a")
	first := clean.process.Ops()
	clean.join(hub)
	for index := first + firstFault(t, 0); index < clean.process.Ops(); index += *faultStride {
		l := start.fork(t)
		a := l.reopen("a")
		a.process.SetHook(disktest.At(index, func(disktest.Op) error { return disktest.ErrKilled }))
		_ = a.tryJoin(remotes.Connection{URL: hub})
		l.disk.PowerCut("/")
		require.NoError(t, l.disk.Remove(hub+"/refs/heads/main.lock"))
		a.start().join(hub)
		require.Equal(t, want, a.files(), "cut at operation %d", index)
		require.Empty(t, a.rejected(), "cut at operation %d", index)
	}
}

func TestAnEarlierEqualSwapIsNotTakenForThePendingOne(t *testing.T) {
	a, b := newLab(t).pair()
	b.replace(skill, "Mix", "Stir")
	converge(b, a)
	a.replace(skill, "Stir", "Mix")
	converge(a, b)
	b.replace(skill, "Mix", "Stir")
	b.sync()
	require.NoError(t, a.disk.Chmod(a.path("SKILLS/bread"), 0o555))
	a.sync()
	require.NoError(t, a.disk.Chmod(a.path("SKILLS/bread"), 0o755))
	converge(a.start(), b)
	assert.Contains(t, a.read(skill), "Stir")
}
