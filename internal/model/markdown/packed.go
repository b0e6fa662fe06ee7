package markdown

import (
	"iter"

	"github.com/relic-sync/relic-sync/internal/model/text"
)

// Packed is a Document's lines in a fifth of the memory, for holding several versions of a large file.
type Packed struct {
	content string
	lines   []packedLine
}

type packedLine struct {
	// end is where the line ends in content.
	end         uint32
	kind        Kind
	level       uint8
	bookkeeping Bookkeeping
	flags       uint8
}

const (
	continuesFlag = 1 << iota
	inCodeFlag
	inRegistryFlag
	entryFlag
)

// Pack takes the lines that content was parsed into.
func Pack(content string, lines []Line) Packed {
	flag := func(isSet bool, flag uint8) uint8 {
		if isSet {
			return flag
		}
		return 0
	}
	p, end := Packed{content, make([]packedLine, len(lines))}, 0
	for i := range lines {
		line := &lines[i]
		end += len(line.Raw)
		flags := flag(line.Continues, continuesFlag) | flag(line.InCode, inCodeFlag) | flag(line.InRegistry, inRegistryFlag) | flag(line.Entry, entryFlag)
		p.lines[i] = packedLine{uint32(end), line.Kind, line.Level, line.Bookkeeping, flags}
	}
	return p
}

// Len counts the lines.
func (p *Packed) Len() int { return len(p.lines) }

// Text returns the lines from start up to end, joined.
func (p *Packed) Text(start, end int) string { return p.content[p.offset(start):p.offset(end)] }

func (p *Packed) offset(i int) uint32 {
	if i == 0 {
		return 0
	}
	return p.lines[i-1].end
}

// At returns line i.
func (p *Packed) At(i int) Line {
	raw, l := p.Text(i, i+1), p.lines[i]
	return Line{
		Raw: raw, Key: text.Key(raw), Kind: l.kind, Level: l.level, Bookkeeping: l.bookkeeping,
		Continues: l.flags&continuesFlag != 0, InCode: l.flags&inCodeFlag != 0,
		InRegistry: l.flags&inRegistryFlag != 0, Entry: l.flags&entryFlag != 0,
	}
}

// Slice returns the lines from start up to end.
func (p *Packed) Slice(start, end int) []Line {
	lines := make([]Line, end-start)
	for i := range lines {
		lines[i] = p.At(start + i)
	}
	return lines
}

// All yields each line.
func (p *Packed) All() iter.Seq[Line] {
	return func(yield func(Line) bool) {
		for i := range p.lines {
			if !yield(p.At(i)) {
				return
			}
		}
	}
}
