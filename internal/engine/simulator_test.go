package engine_test

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/dev/disktest"
	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/engine/remotes"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/require"
)

var (
	seeds     = flag.Int("seeds", 12, "how many seeds the simulator plays")
	firstSeed = flag.Int("seed", 0, "the simulator's first seed")
)

const simulatedSteps = 40

func TestSimulator(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			s := newSimulation(t, uint64(seed))
			defer func() {
				if t.Failed() {
					t.Logf("replay with: go test ./internal/engine -run Simulator -seeds 1 -seed %d\n%s", seed, strings.Join(s.story, "\n"))
				}
			}()
			for range simulatedSteps {
				s.step()
			}
			s.heal()
			s.check()
		})
	}
}

// simulation plays random writes, syncs and faults on the real engine. Every legal write has a mark of its own.
type simulation struct {
	*lab
	random  *rand.Rand
	laptops []*laptop
	// plain are the remotes that stock git can commit to.
	remotes, plain []string
	// cut has the remotes that each laptop cannot reach.
	cut map[*laptop]map[string]bool
	// owed has the marks that must survive, with the file that they were written to.
	owed  map[string]string
	marks int
	// removed has the marks that the owner took out, with their file.
	removed map[string]string
	// thoughts are the files that each laptop's agents have read, and streams the rest of the line that one is writing.
	thoughts map[*laptop][]thought
	streams  map[*laptop]string
	// inMemory is set while a laptop may have seen a write that it has not stored.
	inMemory map[*laptop]bool
	// lostNotes is set after a power cut, when a laptop may not know whose a half-written line is.
	lostNotes map[*laptop]bool
	// appended has the lines that the first half of an overwrite added whole.
	appended string
	// illegal has the commits that deserve a repair.
	illegal map[brain.ID]bool
	story   []string
}

func newSimulation(t *testing.T, seed uint64) *simulation {
	s := &simulation{
		lab: newLab(t), random: rand.New(rand.NewPCG(seed, 1)),
		cut: map[*laptop]map[string]bool{}, owed: map[string]string{}, illegal: map[brain.ID]bool{},
		removed: map[string]string{}, thoughts: map[*laptop][]thought{}, streams: map[*laptop]string{},
		inMemory: map[*laptop]bool{}, lostNotes: map[*laptop]bool{},
	}
	keys := map[string]string{}
	for i := range 1 + s.random.IntN(3) {
		url := fmt.Sprintf("/net/r%d.git", i)
		if s.remotes = append(s.remotes, url); s.random.IntN(4) > 0 {
			s.plain = append(s.plain, url)
			continue
		}
		var err error
		keys[url], err = gitstore.NewKey()
		require.NoError(t, err)
	}
	for i := range 3 + s.random.IntN(3) {
		var files map[string]string
		if i == 0 || s.random.IntN(5) == 0 {
			files = simulatedBrain()
		}
		p := s.laptop(string(rune('a'+i)), disktest.Personality{HidesOpenFiles: s.random.IntN(3) == 0}, files)
		p.skew = pick(s, 0, 0, 0, time.Minute, -3*time.Hour, 400*24*time.Hour, -400*24*time.Hour)
		own := pick(s, s.remotes...)
		for _, url := range s.remotes {
			// The first laptop has every remote, so that all are connected.
			if i == 0 || url == own || s.random.IntN(2) == 0 {
				require.NoError(t, p.tryJoin(remotes.Connection{URL: url, Key: keys[url]}))
			}
		}
		s.laptops, s.cut[p] = append(s.laptops, p), map[string]bool{}
		s.tell("%s has %d remotes, %d files of its own and a clock off by %s", p.name, len(p.Config().Remotes), len(files), p.skew)
	}
	return s
}

func pick[T any](s *simulation, choices ...T) T { return choices[s.random.IntN(len(choices))] }

func (s *simulation) tell(format string, args ...any) {
	s.story = append(s.story, fmt.Sprintf(format, args...))
}

// mark returns text that is like no other, so that no rule takes it for a rewording.
func (s *simulation) mark(name string) string {
	s.marks++
	mark := fmt.Sprintf("m%dx", s.marks)
	if name != "" {
		s.owed[mark] = name
	}
	s.story[len(s.story)-1] += fmt.Sprintf(" [%s in %s]", mark, name)
	letters := make([]byte, 24)
	for i := range letters {
		letters[i] = byte('a' + s.random.IntN(26))
	}
	return fmt.Sprintf("%s %s %s", mark, letters[:16], letters[16:])
}

var (
	markPattern = regexp.MustCompile(`m\d+x`)
	wholeLine   = regexp.MustCompile(`^(- (Summary )?|\*\*\w+\*\*: )m\d+x \w{16} \w{8}( is all| \[Host-Moss\] \| Importance: low)?\n$`)
)

func (s *simulation) step() {
	pause := pick(s, 0, 0, time.Second, time.Second, time.Second, 10*time.Second, 10*time.Second, 5*time.Hour)
	if pause > time.Minute {
		s.catchUp(s.laptops...)
	}
	s.wait(pause)
	p := pick(s, s.laptops...)
	type action struct {
		weight int
		name   string
		do     func(*laptop)
	}
	var urn []action
	for _, a := range []action{
		{16, "syncs", s.syncOnce}, {3, "syncs while an agent writes", s.syncWithRace}, {2, "crashes", s.crash},
		{2, "loses or regains a remote", s.partition}, {1, "captures", s.capture},
		{5, "remembers", s.remember}, {4, "talks", s.talk}, {3, "edits", s.edit}, {1, "moves a file", s.move},
		{2, "breaks a rule", s.breakRule}, {1, "consolidates", s.consolidate}, {1, "is overruled", s.overrule},
		{2, "sees a commit by stock git", s.commitByHand},
		{4, "thinks", s.think}, {7, "writes back", s.writeBack}, {3, "appends", s.appendSteadily},
		{2, "edits in place", s.insertInPlace}, {5, "streams", s.stream},
	} {
		urn = append(urn, slices.Repeat([]action{a}, a.weight)...)
	}
	next := pick(s, urn...)
	s.tell("%s %s", p.name, next.name)
	next.do(p)
}

func (s *simulation) capture(p *laptop) {
	require.NoError(s.t, p.Capture(nil))
	s.inMemory[p] = false
}

func (s *simulation) partition(p *laptop) {
	url := pick(s, s.remotes...)
	s.cut[p][url] = !s.cut[p][url]
}

// exchange syncs with one remote, and runs interrupt before one of its filesystem operations.
func (s *simulation) exchange(p *laptop, interrupt func() error) error {
	remote := pick(s, p.Config().Remotes...)
	countdown := s.random.IntN(250)
	s.story[len(s.story)-1] += fmt.Sprintf(" (%s, cut %t)", remote.Name, s.cut[p][remote.URL])
	p.process.SetHook(func(op disktest.Op) error {
		if s.cut[p][remote.URL] && brain.Within(op.Path, remote.URL) {
			return syscall.EIO
		}
		if countdown--; countdown == -1 {
			return interrupt()
		}
		return nil
	})
	defer p.process.SetHook(nil)
	err := p.Capture(nil)
	if err == nil {
		err = p.Exchange(context.Background(), remote.Name, remotes.Poll, nil)
	}
	if s.cut[p][remote.URL] {
		return nil
	}
	return err
}

func (s *simulation) syncOnce(p *laptop) {
	require.NoError(s.t, s.exchange(p, func() error { return nil }))
}

func (s *simulation) syncWithRace(p *laptop) {
	name := pick(s, memory, session)
	line, written := entry(s.mark(name)), false
	write := func() error {
		if !written {
			written = true
			return s.disk.Append(p.path(name), line)
		}
		return nil
	}
	require.NoError(s.t, s.exchange(p, write))
	require.NoError(s.t, write())
}

func (s *simulation) crash(p *laptop) {
	s.catchUp(p)
	_ = s.exchange(p, func() error { return disktest.ErrKilled })
	p.process.Kill()
	if s.random.IntN(2) == 0 {
		s.disk.PartialPowerCut("/"+p.name, s.random.Uint64())
		s.thoughts[p], s.lostNotes[p] = nil, true
	}
	// Whoever finds the dead laptop's lock on a remote waits five seconds for it; the test need not.
	for _, url := range s.remotes {
		require.NoError(s.t, s.disk.Remove(url+"/refs/heads/main.lock"))
	}
	require.NoError(s.t, p.start().Load())
}

func (s *simulation) remember(p *laptop) {
	line := entry(s.mark(memory))
	if s.random.IntN(2) == 0 {
		p.append(memory, line)
		return
	}
	heading := pick(s, "## Preferences\n", "## Events\n")
	p.replace(memory, heading, heading+line)
}

func (s *simulation) talk(p *laptop) {
	name := pick(s, session, session, "SESSIONS/2026-06/2026-06-02.md")
	p.append(name, "**Ida**: "+s.mark(name)+"\n**Moss**: ok\n")
}

func (s *simulation) edit(p *laptop) {
	switch name := pick(s, soul, skill, "new"); {
	case name == soul:
		p.replace(soul, "- Thrift\n", "- Thrift\n- "+s.mark(soul)+"\n")
	case name == "new" || p.read(name) == "":
		name = fmt.Sprintf("INBOX/%d.md", s.random.IntN(3))
		if p.write(name, p.read(name)+s.mark(name)+"\n"); s.random.IntN(4) == 0 {
			s.capture(p)
		}
	default:
		lines := strings.SplitAfter(p.read(name), "\n")
		i := s.random.IntN(len(lines) - 1)
		delete(s.owed, markPattern.FindString(lines[i]))
		lines[i] = s.mark(name) + "\n"
		p.write(name, strings.Join(lines, ""))
	}
}

func (s *simulation) move(p *laptop) {
	// A file that changes and moves in one change is a deletion.
	s.capture(p)
	if name := fmt.Sprintf("INBOX/%d.md", s.random.IntN(3)); p.read(name) != "" {
		require.NoError(s.t, s.disk.Rename(p.path(name), p.path(fmt.Sprintf("INBOX/moved-%d.md", len(s.story)))))
		s.capture(p)
	}
}

// damage returns a file and an illegal version of it; "" removes it.
func (s *simulation) damage(read func(string) string) (name, text string) {
	switch s.random.IntN(6) {
	case 0:
		return pick(s, memory, session, archive, soul), ""
	case 1:
		return soul, strings.Replace(read(soul), "Moss", "Flint", 1)
	case 2:
		return session, strings.Replace(read(session), "nine", "ten", 1)
	case 3:
		return memory, entry(s.mark(""))
	case 4:
		return memory, strings.Replace(read(memory), "## Events\n", "", 1)
	}
	return session, "wiped\n"
}

func (s *simulation) breakRule(p *laptop) {
	// A write that another program overwrites before the guard has seen it is out of reach.
	s.capture(p)
	name, text := s.damage(p.read)
	if s.story[len(s.story)-1] += " in " + name; text == "" {
		p.remove(name)
	} else {
		p.write(name, text)
	}
	s.capture(p)
}

func (s *simulation) consolidate(p *laptop) {
	s.capture(p)
	old := p.read(memory)
	p.write(pick(s, "ARCHIVE/2026-06.raw.md", fmt.Sprintf("ARCHIVE/%d.raw.md", len(s.story))), old)
	var compact strings.Builder
	for line := range strings.Lines(old) {
		if !strings.HasPrefix(line, "- ") || s.random.IntN(3) == 0 {
			compact.WriteString(line)
		}
	}
	p.write(memory, compact.String()+entry("Summary "+s.mark("")))
	s.capture(p)
}

func (s *simulation) overrule(p *laptop) {
	s.capture(p)
	name := pick(s, memory, session, user, plan)
	lines := slices.Collect(strings.Lines(p.read(name)))
	i := s.random.IntN(len(lines))
	if mark := markPattern.FindString(lines[i]); mark != "" && strings.Count(p.read(name), mark) == 1 {
		delete(s.owed, mark)
		s.removed[mark] = name
		s.story[len(s.story)-1] += " removing " + mark
		if forgetting := p.planForget(mark, name); i%2 == 0 && takesOut(forgetting, slices.Delete(slices.Clone(lines), i, i+1)) {
			s.story[len(s.story)-1] += ", for good"
			require.NoError(s.t, p.Amend(forgetting, nil))
			return
		}
		require.NoError(s.t, p.ownerWrites(name, strings.Join(slices.Delete(lines, i, i+1), "")))
	}
}

// takesOut reports whether the forgetting leaves the marks of these lines, and no other.
func takesOut(forgetting amend.Amendment, left []string) bool {
	return len(forgetting.Contents) == 1 &&
		slices.Equal(markPattern.FindAllString(string(forgetting.Contents[0]), -1), markPattern.FindAllString(strings.Join(left, ""), -1))
}

func (s *simulation) commitByHand(*laptop) {
	if len(s.plain) == 0 {
		return
	}
	url := pick(s, s.plain...)
	c := s.clone(url)
	name := pick(s, memory, session)
	s.story[len(s.story)-1] += " on " + url
	if s.random.IntN(2) == 0 {
		c.push("Add by hand", map[string]string{name: c.read(name) + entry(s.mark(name))})
		return
	}
	name, text := s.damage(c.read)
	commit := c.push("Damage by hand", map[string]string{name: text})
	s.illegal[commit] = true
	s.story[len(s.story)-1] += fmt.Sprintf(": %s leaves %d bytes in %s", commit.Short(), len(text), name)
}

func (s *simulation) heal() {
	s.catchUp(s.laptops...)
	s.tell("all is healed")
	s.wait(2 * time.Minute)
	converge(s.laptops...)
}

func (s *simulation) check() {
	files := s.laptops[0].files()
	for _, mark := range slices.Sorted(maps.Keys(s.owed)) {
		name := s.owed[mark]
		found := false
		for path, text := range files {
			// An entry may be archived, and an open file moved or kept as a conflict copy.
			elsewhere := name == memory && brain.Within(path, brain.ArchiveDir) || name == soul || name == skill || brain.Within(name, "INBOX")
			found = found || (path == name || elsewhere) && strings.Contains(text, mark+" ")
		}
		require.True(s.t, found, "%s is lost from %s:\n%s", mark, name, files[name])
	}
	once := []string{memory}
	if len(s.remotes) == 1 && len(s.illegal) == 0 {
		once = append(once, session, soul, user, plan, streamed)
		for mark, name := range s.removed {
			require.NotContains(s.t, files[name], mark+" ", "it has come back")
		}
	}
	for _, name := range once {
		marks := slices.Sorted(slices.Values(markPattern.FindAllString(files[name], -1)))
		require.Len(s.t, slices.Compact(slices.Clone(marks)), len(marks), "something is doubled in %s:\n%s", name, files[name])
	}
	s.checkLines(files)
	require.Contains(s.t, files[soul], "## Name\n\nMoss\n\n## Core")
	require.NotContains(s.t, files[soul], "Flint")
	require.Contains(s.t, files[session], "**Moss**: nine sacks\n")
	require.Equal(s.t, testBrain()[archive], files[archive])
	for _, p := range s.laptops {
		require.Empty(s.t, p.problems())
		for _, rejection := range p.rejected() {
			require.True(s.t, rejection.Remote == "" || s.illegal[rejection.Commit], "%s refused a legal commit: %s", p.name, rejection.Headline())
		}
	}
}
