package hook

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// filePatch is what a "*** Begin Patch" text, the format of Codex's apply_patch, does to one file.
type filePatch struct {
	// action is "Add", "Update" or "Delete".
	action, path, moveTo string
	hunks                []hunk
}

type hunk struct {
	// anchor is the line, named after "@@", below which the hunk is looked for.
	anchor string
	// Each of the lines starts with ' ', '-' or '+'.
	lines []string
	atEnd bool
}

// parsePatch returns nothing for a text that the host would refuse, or that has something unknown to us.
func parsePatch(patch string) (files []filePatch) {
	lines := strings.Split(withLF(patch), "\n")
	// Hosts let a shell's here-document stand around it.
	begin := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "*** Begin Patch" })
	if begin < 0 {
		return nil
	}
	for _, line := range lines[begin+1:] {
		marker := strings.TrimSpace(line)
		if len(files) > 0 && files[len(files)-1].action == "Update" {
			marker = trimEnd(line) // Here a leading space makes it a line of the file.
		}
		header, isHeader := strings.CutPrefix(marker, "*** ")
		action, path, namesFile := strings.Cut(header, " File: ")
		switch {
		case marker == "*** End Patch":
			return files
		case isHeader && namesFile && slices.Contains([]string{"Add", "Update", "Delete"}, action):
			files = append(files, filePatch{action: action, path: strings.TrimSpace(path)})
		case len(files) == 0 || !files[len(files)-1].take(line):
			return nil
		}
	}
	return nil
}

// take reads one line below the file's header, if it may stand there.
func (f *filePatch) take(line string) bool {
	if f.action == "Delete" || f.action == "Add" && !strings.HasPrefix(line, "+") {
		return false
	}
	marker := trimEnd(line)
	if to, isMove := strings.CutPrefix(marker, "*** Move to: "); isMove && len(f.hunks) == 0 {
		f.moveTo = strings.TrimSpace(to)
		return true
	}
	if marker == "@@" || strings.HasPrefix(marker, "@@ ") {
		f.hunks = append(f.hunks, hunk{anchor: strings.TrimPrefix(marker[2:], " ")})
		return true
	}
	if len(f.hunks) == 0 {
		f.hunks = []hunk{{}}
	}
	last := &f.hunks[len(f.hunks)-1]
	switch {
	case last.atEnd:
		return marker == ""
	case marker == "*** End of File":
		last.atEnd = true
	case line == "" || strings.ContainsAny(line[:1], " -+"):
		last.lines = append(last.lines, cmp.Or(line, " "))
	default:
		return false
	}
	return true
}

func patchEdits(patch string) (edits []app.FileEdit) {
	for _, file := range parsePatch(patch) {
		switch {
		case file.action == "Delete":
			edits = append(edits, app.FileEdit{File: file.path})
		case file.action == "Add":
			edits = append(edits, app.FileEdit{File: file.path, Apply: func([]byte) ([]byte, bool) { return file.apply([]byte{}) }})
		case file.moveTo == "" || filepath.Clean(file.moveTo) == filepath.Clean(file.path):
			edits = append(edits, app.FileEdit{File: file.path, Apply: file.apply})
		default:
			edits = append(edits, app.FileEdit{File: file.moveTo, From: file.path, Apply: file.apply}, app.FileEdit{File: file.path})
		}
	}
	return edits
}

// apply looks for each hunk below the one before. A hunk that only adds goes at the end, whatever its anchor.
func (f filePatch) apply(old []byte) ([]byte, bool) {
	if old == nil || text.IsUTF16(old) {
		return nil, false
	}
	return withLFEndings(old, func(original string) (string, bool) {
		var lines, next, appended []string
		for line := range strings.Lines(original) {
			lines = append(lines, strings.TrimSuffix(line, "\n"))
		}
		copied, from := 0, 0
		for _, h := range f.hunks {
			if h.anchor != "" {
				if from = seek(lines, []string{h.anchor}, from) + 1; from == 0 {
					return "", false
				}
			}
			if len(h.side('+')) == 0 {
				appended = append(appended, h.side('-')...)
				continue
			}
			h, at := h.find(lines, from)
			if at < 0 {
				return "", false
			}
			next = append(next, lines[copied:at]...)
			for _, line := range h.lines {
				switch line[0] {
				case '+':
					next = append(next, line[1:])
					continue
				case ' ':
					next = append(next, lines[at])
				}
				at++
			}
			copied, from = at, at
		}
		return strings.Join(slices.Concat(next, lines[copied:], appended, []string{""}), "\n"), true
	})
}

// side is the hunk's text without the lines that have this sign.
func (h hunk) side(without byte) (lines []string) {
	for _, line := range h.lines {
		if line[0] != without {
			lines = append(lines, line[1:])
		}
	}
	return lines
}

// find returns where the hunk starts, or -1. An empty last line may stand for the file's final newline, and is then dropped.
func (h hunk) find(lines []string, from int) (hunk, int) {
	look := func() int {
		wanted := h.side('+')
		if h.atEnd {
			return seek(lines, wanted, max(from, len(lines)-len(wanted)))
		}
		return seek(lines, wanted, from)
	}
	at := look()
	if last := len(h.lines) - 1; at < 0 && (h.lines[last] == " " || h.lines[last] == "-") {
		h.lines = h.lines[:last]
		at = look()
	}
	return h, at
}

// seek returns the first place of wanted in lines at or after from, or -1. Like the hosts, it tries ever looser matches.
func seek(lines, wanted []string, from int) int {
	for _, loosen := range []func(string) string{func(line string) string { return line }, trimEnd, strings.TrimSpace, plainSigns} {
		for at := from; at+len(wanted) <= len(lines); at++ {
			if slices.EqualFunc(lines[at:at+len(wanted)], wanted, func(a, b string) bool { return loosen(a) == loosen(b) }) {
				return at
			}
		}
	}
	return -1
}

func trimEnd(line string) string { return strings.TrimRightFunc(line, unicode.IsSpace) }

// plainSigns spells typographic dashes, quotes and spaces in ASCII.
func plainSigns(line string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r >= '‐' && r <= '―' || r == '−':
			return '-'
		case r >= '‘' && r <= '‛':
			return '\''
		case r >= '“' && r <= '‟':
			return '"'
		case unicode.Is(unicode.Zs, r):
			return ' '
		}
		return r
	}, strings.TrimSpace(line))
}
