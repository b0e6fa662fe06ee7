package gset

import (
	"cmp"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// format is how a file spells its text. Its newline is "" if it has not shown one yet.
type format struct {
	encoding text.Encoding
	newline  string
}

func decode(data []byte) (string, format) {
	content, encoding := text.Decode(data)
	return content, format{encoding, text.FirstNewline(content)}
}

func formatOf(doc *markdown.Document) format {
	return format{doc.Encoding, markdown.NewlineOf(doc.Lines)}
}

// mergeFormats follows a side that converted the file.
func mergeFormats(base, a, b format) format {
	return format{
		encoding: changed(base.encoding, a.encoding, b.encoding),
		newline:  cmp.Or(changed(base.newline, a.newline, b.newline), a.newline, b.newline),
	}
}

// inPlainerEncoding respells the merge of two files with no common version. Neither side has converted anything then, so
// it takes the encoding in which most programs can go on appending: UTF-8 before UTF-16, and no BOM before one.
func (v versions) inPlainerEncoding(merged []byte) []byte {
	if v.base != nil || v.isBinary() {
		return merged
	}
	_, a := text.Decode(v.sides[first])
	_, b := text.Decode(v.sides[second])
	if a == b {
		return merged
	}
	respelled := min(a, b).Encode(text.Of(merged))
	return choose(len(respelled) <= sizeLimit, respelled, merged)
}

// writer joins lines from several files into one, never gluing two together.
type writer struct {
	format
	content []byte
	midLine bool
}

// add writes a line, converting its ending only if it comes from a file with other endings.
func (w *writer) add(raw string, from format) {
	newline := cmp.Or(w.newline, "\n")
	if w.midLine {
		w.content = append(w.content, newline...)
	}
	w.midLine = !strings.HasSuffix(raw, "\n") && (from.newline != "\r" || !text.HasEnding(raw))
	if !w.midLine && from.newline != newline {
		raw = text.WithEnding(raw, newline)
	}
	w.content = append(w.content, raw...)
}

func (w *writer) addLines(lines []markdown.Line, from format) {
	for i := range lines {
		w.add(lines[i].Raw, from)
	}
}

func (w *writer) bytes() []byte { return w.encoding.EncodeBytes(w.content) }
