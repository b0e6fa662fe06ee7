package engine_test

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	user     = "USER.md"
	plan     = "PROJECTS/market.md"
	streamed = "SESSIONS/2026-06/streamed.md"
	// longestThought stays within the reach of a day.
	longestThought = 20 * time.Hour
)

func simulatedBrain() map[string]string {
	files := testBrain()
	files[plan] = "# Market\n\n## Habits\n\n- Stall four is ours\n\n## Open\n\n- Find a second table\n"
	files[streamed] = "# Streamed\n\n"
	return files
}

// thought is a file as an agent has it in mind.
type thought struct {
	name, text string
	since      time.Time
}

// look lets the service see a file, as it does within milliseconds. The write may be left waiting, or only glimpsed.
func (s *simulation) look(p *laptop, name string) {
	switch s.random.IntN(3) {
	case 0:
		s.capture(p)
	case 1:
		p.notice(name)
	default:
		p.Glimpse([]string{name})
	}
	s.inMemory[p] = true
}

func (s *simulation) think(p *laptop) {
	name := pick(s, memory, session, user, user, plan, plan)
	if name != session {
		s.look(p, name)
	}
	s.story[len(s.story)-1] += " about " + name
	s.thoughts[p] = append(s.thoughts[p], thought{name, p.read(name), s.now()})
}

func (s *simulation) appendSteadily(p *laptop) {
	name := pick(s, user, plan)
	p.append(name, "- "+s.mark(name)+"\n")
}

// writeBack saves a thought with a line added. The agent may keep it, and save it again.
func (s *simulation) writeBack(p *laptop) {
	s.thoughts[p] = slices.DeleteFunc(s.thoughts[p], func(t thought) bool { return s.now().Sub(t.since) > longestThought })
	if len(s.thoughts[p]) == 0 {
		s.think(p)
		return
	}
	at := s.random.IntN(len(s.thoughts[p]))
	t := &s.thoughts[p][at]
	s.look(p, t.name)
	line, heading := "- "+s.mark(t.name)+"\n", "## Habits\n\n"
	switch t.name {
	case session:
		line, heading = "**Ida**: "+line[len("- "):]+"**Moss**: ok\n", ""
	case memory:
		line, heading = pick(s, line, entry(strings.Trim(line, "- \n"))), "## Events\n"
	}
	if heading == "" || s.random.IntN(2) == 0 {
		t.text += line
	} else {
		t.text = strings.Replace(t.text, heading, heading+line, 1)
	}
	switch s.random.IntN(3) {
	case 0:
		p.write(t.name, t.text)
	case 1:
		require.NoError(s.t, s.disk.Save(p.path(t.name), t.text))
	default:
		s.overwriteInPlace(p, t.name, t.text)
	}
	if s.random.IntN(2) == 0 {
		s.thoughts[p] = slices.Delete(s.thoughts[p], at, at+1)
	}
}

// overwriteInPlace writes as OpenClaw does, tail first, with the service or a whole sync between the halves.
// Only one laptop does the latter: two that push the very same fragment cannot each take back their own.
func (s *simulation) overwriteInPlace(p *laptop, name, text string) {
	end := len(p.read(name))
	if len(text) <= end {
		p.write(name, text)
		return
	}
	s.story[len(s.story)-1] += " in place"
	file, err := s.disk.Hold(p.path(name))
	require.NoError(s.t, err)
	file.WriteAt(text[end:], end)
	// Whole lines that the finished write has too cannot be told from an append, even if they were another's fragment.
	if strings.HasPrefix(text[end:], "\n") {
		s.appended += text[end:]
	}
	if p == s.laptops[0] && s.random.IntN(2) == 0 {
		s.syncOnce(p)
	} else {
		p.notice(name)
		s.wait(100 * time.Millisecond)
		p.notice()
	}
	file.WriteAt(text[:end], 0)
	file.Close()
	p.notice(name)
}

// insertInPlace is an edit by an agent that has just read the file.
func (s *simulation) insertInPlace(p *laptop) {
	name, heading := pick(s, user, plan), "## Habits\n\n"
	if s.random.IntN(3) == 0 {
		name, heading = memory, "## Events\n"
	}
	s.look(p, name)
	s.overwriteInPlace(p, name, strings.Replace(p.read(name), heading, heading+entry(s.mark(name)), 1))
}

// stream writes the next piece of a line.
func (s *simulation) stream(p *laptop) {
	if s.lostNotes[p] && !strings.HasSuffix(p.read(streamed), "\n") && s.streams[p] == "" {
		return
	}
	if s.streams[p] == "" {
		s.streams[p] = "**Moss**: " + s.mark(streamed) + " is all\n"
	}
	end := min(len(s.streams[p]), len("**Moss**: m1x ")+s.random.IntN(20))
	p.append(streamed, s.streams[p][:end])
	s.streams[p] = s.streams[p][end:]
	if s.look(p, streamed); s.streams[p] == "" {
		p.notice(streamed)
	}
}

// catchUp ends the lines that are being streamed, and lets the service store what it has seen.
func (s *simulation) catchUp(laptops ...*laptop) {
	for _, p := range laptops {
		for s.streams[p] != "" {
			s.tell("%s goes on streaming", p.name)
			s.stream(p)
		}
		if s.inMemory[p] {
			s.capture(p)
		}
	}
}

// checkLines requires that no line is a piece of one, or two glued together.
func (s *simulation) checkLines(files map[string]string) {
	known := strings.Join(slices.Collect(maps.Values(simulatedBrain())), "") + "**Moss**: ok\nwiped\n" + s.appended
	for _, name := range []string{memory, session, user, plan, streamed} {
		for line := range strings.Lines(files[name]) {
			isWhole := wholeLine.MatchString(line) || strings.HasPrefix(line, "*Entries: ") || strings.Contains("\n"+known, "\n"+line)
			require.True(s.t, isWhole, "nobody wrote %q in %s:\n%s", line, name, files[name])
		}
	}
}
