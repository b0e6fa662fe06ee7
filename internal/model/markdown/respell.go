package markdown

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/relic-sync/relic-sync/internal/model/text"
)

// Respell returns data with each passage formatted as the one in like that says the same, and with like's order and
// time stamps in its front matter. What then differs between the two is a real change. The rest stays byte for byte.
func Respell(data, like []byte) []byte { return RespellOnly(data, like, nil) }

// RespellOnly is Respell for the passages that data still has as they are in old. A nil old stands for all.
func RespellOnly(data, like, old []byte) []byte {
	if len(data) == 0 {
		return data
	}
	content, encoding := text.Decode(data)
	if respelled := respell(content, text.Of(like), old); respelled != content {
		return encoding.Encode(respelled)
	}
	return data
}

// RespellText is Respell for decoded text.
func RespellText(content, like string) string { return respell(content, like, nil) }

func respell(content, like string, old []byte) string {
	if !mayBeRespelled(content, like) {
		return content
	}
	lines, front, passages := readPassages(content)
	_, theirFront, theirs := readPassages(like)
	replacements := map[int32]replacement{}
	if len(front) > 0 && len(theirFront) > 0 {
		replacements[1] = replacement{len(front), respellProperties(propertiesOf(front), propertiesOf(theirFront))}
	}
	had := sync.OnceValue(func() text.Tally { return TallyOf(LinesOf(old)) })
	isNew := func(line Line) bool { return old != nil && !had().Has(line.Key) }
	respelled := func(own, other passage) {
		if !own.hasKeysOf(other) && !slices.ContainsFunc(own.lines(), isNew) {
			replacements[own.start] = replacement{own.size(), other.lines()}
		}
	}
	own, other := pairUp(passages, theirs, respelled)
	pairLinesOfItems(own, other, respelled)
	pairUp(eachLine(slices.DeleteFunc(own, passage.isItem)), eachLine(slices.DeleteFunc(other, passage.isItem)), respelled)
	if len(replacements) == 0 {
		return content
	}
	alignSiblings(passages, replacements)
	return withReplacements(lines, replacements)
}

// readPassages also returns the lines, and those within the front matter.
func readPassages(content string) (_ *Packed, front []Line, _ []passage) {
	lines := Split(content)
	scan(lines)
	packed := Pack(content, lines)
	return &packed, slices.Clone(frontMatterOf(lines)), passagesOf(lines, &packed)
}

// mayBeRespelled is false if one text only adds lines to the other, its header aside. That is the common case,
// and needs no parsing.
func mayBeRespelled(a, b string) bool {
	start, fromEnd := text.CommonLines(a, b)
	a, b = a[start:len(a)-fromEnd], b[start:len(b)-fromEnd]
	if len(a) > len(b) {
		a, b = b, a
	}
	isSame := func(a, b, _ string) bool { return a == b || IsAlwaysBookkeeping(a) && IsAlwaysBookkeeping(b) }
	return !KeepsLines(a, b, isSame) && !KeepsLines(b, a, isSame)
}

// alignSiblings indents a nested item as the respelled one above it, or it would become that one's child.
func alignSiblings(passages []passage, replacements map[int32]replacement) {
	// moved has, by depth, the old and the new indent of the last item.
	var moved [][2]string
	indentOf := func(key string) string { return key[:indent(key)] }
	for _, p := range passages {
		depth := int(p.depth)
		if !p.isItem() || depth > len(moved) {
			continue
		}
		move := [2]string{indentOf(p.key(0)), indentOf(p.key(0))}
		if r, found := replacements[p.start]; found {
			move[1] = indentOf(r.lines[0].Key)
		} else if depth > 0 && depth < len(moved) && moved[depth][0] == move[0] && moved[depth][1] != move[0] {
			move = moved[depth]
			replacements[p.start] = replacement{1, []Line{{Raw: move[1] + unindent(p.of.At(int(p.start)).Raw)}}}
		}
		moved = append(moved[:depth], move)
	}
}

// A replacement puts lines in the place of a number of others.
type replacement struct {
	count int
	lines []Line
}

// withReplacements takes them by the index of their first line. They get the endings of the lines that they replace.
func withReplacements(lines *Packed, replacements map[int32]replacement) string {
	newline := cmp.Or(NewlineOf(lines.Slice(0, min(lines.Len(), 2))), "\n")
	var out strings.Builder
	out.Grow(len(lines.Text(0, lines.Len())) * 65 / 64) // Outgrowing the room would double it.
	for i := 0; i < lines.Len(); i++ {
		r, found := replacements[int32(i)]
		if !found {
			out.WriteString(lines.Text(i, i+1))
			continue
		}
		i += r.count - 1
		for n, line := range r.lines {
			ending := newline
			if n == len(r.lines)-1 {
				last := lines.Text(i, i+1)
				ending = last[len(text.WithEnding(last, "")):]
			}
			out.WriteString(text.WithEnding(line.Raw, ending))
		}
	}
	return out.String()
}

// respellProperties returns the lines of own, in like's order and spelling.
func respellProperties(own, like []Property) (lines []Line) {
	taken := map[*Line]bool{}
	name := func(p Property) string { return p.Name }
	text.PairUp(own, like, name, name, func(p, model Property) bool {
		switch {
		case p.IsBookkeeping() && model.IsBookkeeping() || p.Value() == model.Value():
			lines = append(lines, model.Lines...)
		case len(p.Parts) > 0 && len(model.Parts) > 0:
			lines = append(append(lines, model.Lines[0]), respellProperties(p.Parts, model.Parts)...)
		default:
			lines = append(lines, p.Lines...)
		}
		taken[&p.Lines[0]] = true
		return true
	})
	for _, p := range own {
		if !taken[&p.Lines[0]] {
			lines = append(lines, p.Lines...)
		}
	}
	return lines
}
