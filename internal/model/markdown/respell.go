package markdown

import (
	"cmp"
	"slices"
	"strings"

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
	lines, theirs := Split(content), Split(like)
	scan(lines)
	scan(theirs)
	replacements := map[int]replacement{}
	if front := frontMatterOf(lines); len(front) > 0 && theirs[0].Kind == FrontMatter {
		replacements[1] = replacement{len(front), respellProperties(propertiesOf(front), propertiesOf(frontMatterOf(theirs)))}
	}
	var had map[string]bool
	if old != nil {
		had = text.KeySet(old)
	}
	respelled := func(own, other passage) {
		isNew := func(line Line) bool { return had != nil && !had[line.Key] }
		if !SameKeys(own.lines, other.lines) && !slices.ContainsFunc(own.lines, isNew) {
			replacements[own.start] = replacement{len(own.lines), other.lines}
		}
	}
	passages := passagesOf(lines)
	own, other := pairUp(passages, passagesOf(theirs), respelled)
	pairLinesOfItems(own, other, respelled)
	pairUp(eachLine(slices.DeleteFunc(own, passage.isItem)), eachLine(slices.DeleteFunc(other, passage.isItem)), respelled)
	alignSiblings(passages, replacements)
	return withReplacements(content, lines, replacements)
}

// mayBeRespelled is false if one text only adds lines to the other, its header aside. That is the common case,
// and needs no parsing.
func mayBeRespelled(a, b string) bool {
	start, fromEnd := text.CommonLines(a, b)
	left, right := TextKeys(a[start:len(a)-fromEnd]), TextKeys(b[start:len(b)-fromEnd])
	if len(left) > len(right) {
		left, right = right, left
	}
	isSame := func(a, b string) bool { return a == b || IsAlwaysBookkeeping(a) && IsAlwaysBookkeeping(b) }
	return text.FirstLost(left, right, isSame) >= 0
}

// alignSiblings indents a nested item as the respelled one above it, or it would become that one's child.
func alignSiblings(passages []passage, replacements map[int]replacement) {
	// moved has, by depth, the old and the new indent of the last item.
	var moved [][2]string
	indentOf := func(line Line) string { return line.Key[:indent(line.Key)] }
	for _, p := range passages {
		if !p.isItem() || p.depth > len(moved) {
			continue
		}
		move := [2]string{indentOf(p.lines[0]), indentOf(p.lines[0])}
		if r, found := replacements[p.start]; found {
			move[1] = indentOf(r.lines[0])
		} else if p.depth > 0 && p.depth < len(moved) && moved[p.depth][0] == move[0] && moved[p.depth][1] != move[0] {
			move = moved[p.depth]
			replacements[p.start] = replacement{1, []Line{{Raw: move[1] + unindent(p.lines[0].Raw)}}}
		}
		moved = append(moved[:p.depth], move)
	}
}

// A replacement puts lines in the place of a number of others.
type replacement struct {
	count int
	lines []Line
}

// withReplacements takes them by the index of their first line. They get the endings of the lines that they replace.
func withReplacements(content string, lines []Line, replacements map[int]replacement) string {
	if len(replacements) == 0 {
		return content
	}
	newline := cmp.Or(NewlineOf(lines), "\n")
	var out strings.Builder
	out.Grow(len(content))
	for i := 0; i < len(lines); i++ {
		r, found := replacements[i]
		if !found {
			out.WriteString(lines[i].Raw)
			continue
		}
		i += r.count - 1
		for n, line := range r.lines {
			ending := newline
			if n == len(r.lines)-1 {
				ending = lines[i].Raw[len(text.WithEnding(lines[i].Raw, "")):]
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
