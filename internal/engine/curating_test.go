package engine_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func note(n int) string { return fmt.Sprintf("loaf%02d.md", n) }

func notes(count int) map[string]string {
	files := workspace(nil)
	for n := range count {
		files[note(n)] = fmt.Sprintf("Recipe %d.\nSalt last.\n", n)
	}
	return files
}

// losses lists what status would show, as "path lines".
func (p *laptop) losses() (listed []string) {
	p.view(func(view *history.View) {
		losses, err := view.Losses(p.now().Add(-7 * 24 * time.Hour))
		require.NoError(p.t, err)
		for _, loss := range losses {
			listed = append(listed, fmt.Sprint(loss.Path, " ", loss.Lines))
		}
	})
	return listed
}

func TestTheEleventhDeletionInTenMinutesIsPutBack(t *testing.T) {
	l := newLab(t)
	a, b := l.pairWith(notes(12))
	for n := range 11 {
		a.remove(note(n))
		a.sync()
		l.wait(30 * time.Second)
	}
	converge(a, b)
	assert.Empty(t, b.read(note(9)))
	assert.NotEmpty(t, b.read(note(10)))
	assert.Len(t, a.rejected(), 1)
	assert.Empty(t, b.rejected())

	l.wait(10 * time.Minute)
	a.remove(note(10))
	converge(a, b)
	assert.Empty(t, b.read(note(10)))
}

func TestASlowMassDeletionIsPutBackWhole(t *testing.T) {
	l := newLab(t)
	a, _ := l.pairWith(notes(18))
	for n := range 18 {
		a.remove(note(n))
		a.notice(note(n))
		l.wait(300 * time.Millisecond)
		if n == 11 {
			l.wait(time.Second)
			a.notice()
		}
	}
	l.wait(time.Second)
	a.notice()
	assert.Equal(t, notes(18), a.files())
}

func TestAMassDeletionByPlainGitIsRepaired(t *testing.T) {
	l := newLab(t)
	a, _ := l.pairWith(notes(12))
	web := l.clone(hub)
	web.push("Drop one", map[string]string{note(0): ""})
	rest := map[string]string{}
	for n := 1; n < 11; n++ {
		rest[note(n)] = ""
	}
	web.push("Drop ten more", rest)
	a.sync()
	assert.Len(t, a.files(), len(notes(12))-1)
	assert.Equal(t, []string{note(0) + " 2"}, a.losses())
}

func TestLossesAreListedEverywhereForAWeekOrUntilMadeGood(t *testing.T) {
	const facts = "Rye needs an acid dough.\nThe van is leased.\nIda is left-handed.\nFridays are busiest.\n" +
		"Flour comes from Holt.\nOven two runs hot.\nNo nuts upstairs.\nThe cat is Crumb.\n"
	files := notes(3)
	files[memory], files[day] = facts, facts
	l := newLab(t)
	a, b := l.pairWith(files)
	a.write(day, strings.Join(strings.SplitAfter(facts, "\n")[2:], ""))
	a.write("old/"+note(1), a.read(note(1)))
	a.remove(note(1))
	require.NoError(t, a.ownerWrites(note(2), ""))
	a.write(memory, strings.ReplaceAll(facts, ".", "!"))
	a.sync()
	assert.Empty(t, a.losses(), "a quarter, a move, the owner's removal and rewordings")

	a.write(memory, strings.Join(strings.SplitAfter(a.read(memory), "\n")[3:], ""))
	a.remove(note(0))
	converge(a, b)
	assert.Equal(t, []string{memory + " 3", note(0) + " 2"}, b.losses())
	b.write(memory, facts)
	b.sync()
	assert.Equal(t, []string{note(0) + " 2"}, b.losses())
	l.wait(8 * 24 * time.Hour)
	assert.Empty(t, b.losses())
}

func TestALossIsACommitOfItsOwn(t *testing.T) {
	files := notes(1)
	files["shelf"], files["oven/one"] = "a file\n", "in a folder\n"
	a, b := newLab(t).pairWith(files)
	for _, name := range []string{note(0), "shelf", "oven"} {
		a.remove(name)
	}
	a.write("shelf/top", "now a folder\n")
	a.write("oven", "now a file\n")
	a.append(memory, "- Likes spelt\n")
	converge(a, b)
	assert.Equal(t, note(0)+": deleted", a.message().Subject)
	assert.Equal(t, workspace(map[string]string{"shelf/top": "now a folder\n", "oven": "now a file\n", memory: files[memory] + "- Likes spelt\n"}), b.files())
}

func TestACutBesideABusyWriterIsCommittedOnItsOwn(t *testing.T) {
	files := workspace(nil)
	files[memory] = strings.Repeat("Rye.\n", 6) + strings.Repeat("Van hire.\n", 4)
	for _, running := range []bool{false, true} {
		l := newLab(t)
		a, _ := l.pairWith(files)
		a.write(memory, strings.Repeat("Rye.\n", 6))
		if a.append(day, "- Swept\n"); !running {
			a.sync()
		}
		for range 2 {
			a.notice(memory, day)
			l.wait(300 * time.Millisecond)
			a.append(day, "- Swept\n")
		}
		assert.Equal(t, a.read(memory), a.committed(memory))
		assert.Equal(t, []string{memory + " 4"}, a.losses())
	}
}

// Whatever one laptop accepts, the others must accept too, or they would undo each other's work.
func TestLaptopsThatCurateAtRandomAgreeAndKeepTheirLocalFiles(t *testing.T) {
	for seed := range uint64(*seeds) {
		random, l := rand.New(rand.NewPCG(seed, 0)), newLab(t)
		files := notes(14)
		files[".gitignore"], files["BOOTSTRAP.md"], files["IDENTITY.md"] = "*.yaml\n", "Pick a name.\n", "- **Name:**\n"
		a, b := l.pairWith(files)
		prose := func(lines int) (text string) {
			for range lines {
				text += fmt.Sprintf("- %x\n", random.Uint64())
			}
			return text
		}
		for range 40 {
			p := []*laptop{a, b}[random.IntN(2)]
			path := []string{memory, day, soul, "HEARTBEAT.md", "BOOTSTRAP.md", note(random.IntN(14))}[random.IntN(6)]
			lines := strings.SplitAfter(p.read(path), "\n")
			switch random.IntN(9) {
			case 0, 1:
				p.write(path, p.read(path)+prose(8))
			case 2:
				p.write(path, strings.Join(lines[random.IntN(len(lines)):], "")+prose(random.IntN(2)))
			case 3:
				_ = l.disk.Remove(p.path(path)) // It may be gone already.
			case 4:
				for n := range random.IntN(14) {
					_ = l.disk.Remove(p.path(note(n)))
				}
			case 5:
				p.write("IDENTITY.md", "- **Name:** Moss\n")
				p.write(p.name+".yaml", prose(1))
			case 6:
				l.wait(time.Duration(random.IntN(400)) * time.Second)
				p.notice("")
			default:
				p.sync()
			}
		}
		for _, p := range []*laptop{a, b} {
			p.sync()
			assert.Empty(t, p.committed(p.name+".yaml"), "seed %d", seed)
			_ = l.disk.Remove(p.path(p.name + ".yaml"))
		}
		converge(a, b)
		for _, rejection := range append(a.rejected(), b.rejected()...) {
			assert.Empty(t, rejection.Remote, "seed %d: %s", seed, rejection.Headline())
		}
	}
}
