// Package ledgertest draws ledgers, and the styles in which people and formatters write them, for property tests.
package ledgertest

import (
	"fmt"
	"slices"
	"strings"

	"pgregory.net/rapid"
)

// Ledger is what a ledger says, in no style yet.
type Ledger struct {
	// Minute is in its time stamp.
	Minute   int
	Sections [][]string
	Rows     []string
}

// forms are the entries that are easily taken for something else. "*" stands for an emphasis mark.
var forms = []string{
	"Drinks *green* tea number %d after lunch, from the big pot [Desk] | Importance: low",
	"**Bread %d:** rye, and never with seeds on top",
	"Gift %d for Ann: (pick up the scarf)",
	"Last updated: passport %d",
	"Last updated: 2030-01-1%d",
	"Dentist at 10:3%d",
	"Keeps file_%d in 2 x 3 boxes",
	"每周%d次去*游泳* 然后 吃面 [手机] | 重要度：低",
}

// Entry draws one of 80 entries.
func Entry(t *rapid.T) string {
	return fmt.Sprintf(rapid.SampledFrom(forms).Draw(t, "form"), rapid.IntRange(0, 9).Draw(t, "number"))
}

// Draw returns a ledger of two sections, with at least one entry.
func Draw(t *rapid.T) Ledger {
	l := Ledger{Sections: make([][]string, 2), Rows: []string{"desk"}}
	for range rapid.IntRange(1, 6).Draw(t, "entries") {
		l = l.With(t, Entry(t))
	}
	return l
}

// Entries lists those of all sections.
func (l Ledger) Entries() []string { return slices.Concat(l.Sections...) }

// With returns the ledger stamped anew, and with an entry in a drawn place unless it has that one.
func (l Ledger) With(t *rapid.T, entry string) Ledger {
	l.Minute, l.Sections = l.Minute+1, slices.Clone(l.Sections)
	if s := rapid.IntRange(0, len(l.Sections)-1).Draw(t, "section"); !slices.Contains(l.Entries(), entry) {
		l.Sections[s] = slices.Insert(slices.Clone(l.Sections[s]), rapid.IntRange(0, len(l.Sections[s])).Draw(t, "place"), entry)
	}
	return l
}

// Without returns the ledger less one entry.
func (l Ledger) Without(entry string) Ledger {
	l.Sections = slices.Clone(l.Sections)
	for s, entries := range l.Sections {
		l.Sections[s] = slices.DeleteFunc(slices.Clone(entries), func(other string) bool { return other == entry })
	}
	return l
}

// Style is one way to write a Ledger.
type Style struct {
	// Marker is a bullet, or the format of a number.
	Marker, Emphasis, Newline string
	// Width is the count of words after which a line is wrapped, or 0.
	Width                            int
	Escapes, Pads, SortsKeys, Spaced bool
}

// Plain is the style of the protocol's examples.
var Plain = Style{Marker: "-", Emphasis: "*", Newline: "\n", Spaced: true}

// DrawStyle returns any style.
func DrawStyle(t *rapid.T) Style {
	flag := func(name string) bool { return rapid.Bool().Draw(t, name) }
	return Style{
		Marker:   rapid.SampledFrom([]string{"-", "*", "+", "1.", "%d.", "%d)", "-  "}).Draw(t, "marker"),
		Emphasis: rapid.SampledFrom([]string{"*", "_"}).Draw(t, "emphasis"),
		Newline:  rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "newline"),
		Width:    rapid.SampledFrom([]int{0, 0, 4, 7}).Draw(t, "width"),
		Escapes:  flag("escapes"), Pads: flag("pads"), SortsKeys: flag("sorts keys"), Spaced: flag("spaced"),
	}
}

// Write returns the ledger's file.
func (s Style) Write(l Ledger) string {
	keys := []string{"title: Memory", fmt.Sprintf("modified: 2030-01-02T08:%02d", l.Minute), "tags: [boat, rye]"}
	if s.SortsKeys {
		keys = []string{keys[1], "tags:\n  - boat\n  - rye", `title: "Memory"`}
	}
	gap := ""
	if s.Spaced {
		gap = "\n"
	}
	var out strings.Builder
	fmt.Fprintf(&out, "---\n%s\n---\n%s# Memory\n\n%s\n", strings.Join(keys, "\n"), gap, s.inline(fmt.Sprintf("*Entries: %d*", len(l.Entries()))))
	for n, entries := range l.Sections {
		fmt.Fprintf(&out, "\n## Topic %d\n%s", n, gap)
		for i, entry := range entries {
			marker := strings.Replace(s.Marker, "%d", fmt.Sprint(i+1), 1) + " "
			out.WriteString(marker + s.wrapped(s.inline(entry), strings.Repeat(" ", len(marker))) + "\n")
		}
	}
	row, rule := "|%s|\n", "-"
	if s.Pads {
		row, rule = "| %-8s |\n", "--------"
	}
	out.WriteString("\n## Hosts\n\n")
	for _, cell := range append([]string{"Host", rule}, l.Rows...) {
		fmt.Fprintf(&out, row, cell)
	}
	return strings.ReplaceAll(out.String(), "\n", s.Newline)
}

func (s Style) inline(text string) string {
	if s.Escapes {
		text = strings.ReplaceAll(text, "_", `\_`)
	}
	return strings.ReplaceAll(text, "*", s.Emphasis)
}

func (s Style) wrapped(text, indent string) string {
	if s.Width == 0 {
		return text
	}
	var lines []string
	for words := range slices.Chunk(strings.Fields(text), s.Width) {
		lines = append(lines, strings.Join(words, " "))
	}
	return strings.Join(lines, "\n"+indent)
}
