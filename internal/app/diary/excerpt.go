package diary

import (
	"bytes"
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// excerpts returns two versions of a Markdown file less most of what they share, so that the cost of comparing them
// follows the change. What is left reads as it does in the whole.
func excerpts(old, next []byte) (pair [2][]byte) {
	if text.IsUTF16(old) || text.IsUTF16(next) || hasFrontMatter(next) && bytes.Contains(next, []byte("\ndescription:")) {
		return [2][]byte{old, next}
	}
	var cut func(old, next []byte, tries int)
	cut = func(old, next []byte, tries int) {
		start, fromEnd := text.CommonEnds(old, next)
		shared := abridged(old[:start])
		pair = [2][]byte{append(pair[0], shared...), append(pair[1], shared...)}
		shared, old, next = abridged(old[len(old)-fromEnd:]), old[start:len(old)-fromEnd], next[start:len(next)-fromEnd]
		// A count in the header and an entry at the end are two changes, with something shared between them.
		half, at := len(old)/2, -1
		if tries > 0 && half > margin {
			at = bytes.Index(next, old[half:half+margin])
		}
		if at >= 0 {
			cut(old[:half], next[:at], tries-1)
			cut(old[half:], next[at:], tries-1)
			old, next = nil, nil
		}
		pair = [2][]byte{slices.Concat(pair[0], old, shared), slices.Concat(pair[1], next, shared)}
	}
	const deepest = 4
	cut(old, next, deepest)
	return pair
}

func hasFrontMatter(data []byte) bool { return bytes.HasPrefix(text.TrimBOM(data), []byte("---")) }

// margin is how many bytes are kept at each end of a shared stretch, at the least.
const margin = 128

// abridged leaves whole blocks out of the middle of a stretch of Markdown, but for the headings that the rest is under.
func abridged(stretch []byte) []byte {
	if len(stretch) < 4*margin {
		return stretch
	}
	start, end := margin, len(stretch)-margin
	for start < end && !startsBlock(stretch, start) {
		start++
	}
	for start < end && !startsBlock(stretch, end) {
		end--
	}
	middle := stretch[max(0, start-1):end]
	for _, mark := range [...]string{"```", "~~~", "<!--", "-->"} {
		// Code and comments hide what looks like a block, so the stretch is cut only before them and after them.
		if first := indexOfRare(middle, mark); first >= 0 {
			first, last := start-1+first, start-1+bytes.LastIndex(middle, []byte(mark))+len(mark)
			return slices.Concat(abridged(stretch[:first]), stretch[first:last], abridged(stretch[last:]))
		}
	}
	return slices.Concat(stretch[:start], lastHeadings(middle), stretch[end:])
}

// indexOfRare is bytes.Index, made quick for a mark whose last byte is rare.
func indexOfRare(data []byte, mark string) int {
	if bytes.IndexByte(data, mark[len(mark)-1]) < 0 || bytes.IndexByte(data, mark[0]) < 0 {
		return -1
	}
	return bytes.Index(data, []byte(mark))
}

func startsBlock(data []byte, at int) bool {
	before, after := data[:at], data[at:]
	return data[at-1] == '\n' && (bytes.HasPrefix(after, []byte("- ")) || bytes.HasPrefix(after, []byte("* ")) ||
		after[0] > ' ' && (bytes.HasSuffix(before, []byte("\n\n")) || bytes.HasSuffix(before, []byte("\n\r\n"))))
}

// lastHeadings returns the last heading in data, after those that it is under.
func lastHeadings(data []byte) (headings []byte) {
	if bytes.IndexByte(data, '#') < 0 {
		return nil
	}
	for above := markdown.DeepestLevel + 1; above > markdown.CategoryLevel; {
		at := bytes.LastIndex(data, []byte("\n#"))
		if at < 0 {
			break
		}
		line, _, _ := bytes.Cut(data[at+1:], []byte("\n"))
		if title := bytes.TrimLeft(line, "#"); len(line)-len(title) < above && bytes.HasPrefix(title, []byte(" ")) {
			headings, above = slices.Concat(line, []byte("\n\n"), headings), len(line)-len(title)
		}
		data = data[:at]
	}
	return headings
}
