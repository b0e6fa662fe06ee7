package secrets

import (
	"bytes"
	"encoding/binary"
	"slices"
	"sync"
)

// A span is a credential's place in the scanned text.
type span struct {
	kind       string
	start, end int
	unfinished bool
}

func whole(kind string, start, end int) []span { return []span{{kind: kind, start: start, end: end}} }

// A reader looks at the text whose prefix lies from start to body. It returns what it found, and where the scan
// may go on, so that no long stretch is read twice.
type reader func(text []byte, start, body int) (found []span, resume int)

// A shape is a kind of credential, known by a literal prefix of three bytes or more.
type shape struct {
	prefixes []string
	read     reader
}

type trigger struct {
	prefix string
	read   reader
}

// index finds the shapes that may start at a place, by a hash of three bytes.
type index struct {
	slots    [1 << slotBits]uint8
	triggers [][]trigger
}

const slotBits = 13

func slot(word uint32) uint32 { return (word << 8) * 0x9e3779b1 >> (32 - slotBits) }

var shapeIndex = sync.OnceValue(func() *index {
	x := &index{triggers: make([][]trigger, 1)}
	for _, s := range shapes() {
		for _, prefix := range s.prefixes {
			group := &x.slots[slot(binary.LittleEndian.Uint32([]byte(prefix+"\x00")))]
			if *group == 0 {
				*group = uint8(len(x.triggers))
				x.triggers = append(x.triggers, nil)
			}
			x.triggers[*group] = append(x.triggers[*group], trigger{prefix, s.read})
		}
	}
	return x
})

// next returns the first place from at on where a prefix may start, or -1.
func (x *index) next(text []byte, at int) (place int, triggers []trigger) {
	for ; at+4 <= len(text); at++ {
		if group := x.slots[slot(binary.LittleEndian.Uint32(text[at:at+4]))]; group != 0 {
			return at, x.triggers[group]
		}
	}
	return -1, nil
}

func scan(text []byte) (spans []span) {
	x := shapeIndex()
	for at, triggers := x.next(text, 0); at >= 0; at, triggers = x.next(text, at) {
		start := at
		at++
		for _, t := range triggers {
			if !hasPrefix(text[start:], t.prefix) {
				continue
			}
			found, resume := t.read(text, start, start+len(t.prefix))
			spans = append(spans, found...)
			if resume > at {
				at = resume
				break
			}
		}
	}
	return spans
}

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
func isAlnum(c byte) bool { return isLower(c) || isUpper(c) || isDigit(c) }

// runEnd returns where the letters, digits and extra characters that start at from end.
func runEnd(text []byte, from int, extra string) int {
	for from < len(text) && (isAlnum(text[from]) || bytes.IndexByte([]byte(extra), text[from]) >= 0) {
		from++
	}
	return from
}

func isMixedCase(text []byte) bool {
	return slices.ContainsFunc(text, isLower) && slices.ContainsFunc(text, isUpper)
}

// startsWord reports whether no letter or digit comes right before at, other than one that ends an escape
// (\n, \u4e2d, %3D, a terminal's [0m) or a GBK character.
func startsWord(text []byte, at int) bool {
	back := func(n int) byte {
		if at < n {
			return 0
		}
		return text[at-n]
	}
	return !isAlnum(back(1)) || back(2) == '\\' || back(2) > 0x80 || back(3) == '%' ||
		back(6) == '\\' && back(5) == 'u' ||
		back(1) == 'm' && (back(3) == '[' || back(4) == '[' || back(4) == ';') && isDigit(back(2))
}
