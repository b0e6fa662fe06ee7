package diary

import (
	"hash/fnv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/plain"
)

// Fact is one memory that a change learned or dropped.
type Fact struct {
	Path string `json:"path"`
	// Text is whole, masked, and on one line.
	Text string `json:"text"`
	// Host and Importance are set for an entry in the protocol's form.
	Host       string `json:"host"`
	Importance string `json:"importance"`
	// Again is set on a learned one that the owner had removed, and Back on a dropped one that the brain has had since.
	Again bool `json:"again,omitempty"`
	Back  bool `json:"back,omitempty"`
	// Gone is set, in a Timeline, on a learned one that has been dropped since.
	Gone bool `json:"-"`
}

// String is the fact as a log shows it.
func (f Fact) String() string {
	line := f.Text
	if f.Host != "" {
		line += " [" + f.Host + "]"
	}
	if f.Again {
		line += " (again, after you removed it)"
	}
	if f.Back {
		line += " (brought back later)"
	}
	return line
}

// memory is a Fact in the parts that can come and go one at a time: the sentences of prose, or else the whole entry.
type memory struct {
	path, host, importance string
	parts                  []part
	// isAside is set on what is no memory. It is still compared, as a placeholder can look like one when text follows it.
	isAside bool
	isEntry bool
}

// part is some text, and its essence: what is left of it however it is formatted.
type part struct{ text, essence string }

// A digest stands for an essence.
type digest uint64

func digestOf(parts ...part) digest {
	sum := fnv.New64a()
	for _, p := range parts {
		_, _ = sum.Write([]byte(p.essence)) // A hash takes every write.
	}
	return digest(sum.Sum64())
}

func (m memory) digest() digest { return digestOf(m.parts...) }

// digests has that of the whole, and of each part.
func (m memory) digests() []digest {
	all := []digest{m.digest()}
	for i := 0; i < len(m.parts) && len(m.parts) > 1; i++ {
		all = append(all, digestOf(m.parts[i]))
	}
	return all
}

func (m memory) text() string {
	var all strings.Builder
	for i, p := range m.parts {
		last, _ := utf8.DecodeLastRuneInString(all.String())
		if first, _ := utf8.DecodeRuneInString(p.text); i > 0 && (!isUnspaced(last) || !isUnspaced(first)) {
			all.WriteByte(' ')
		}
		all.WriteString(p.text)
	}
	return all.String()
}

// isUnspaced reports whether r is of a script that has no spaces between words.
func isUnspaced(r rune) bool {
	return r > unicode.MaxLatin1 && (unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) || strings.ContainsRune("。，、！？；：", r))
}

func (m memory) fact() Fact {
	return Fact{Path: m.path, Text: plain.Line(m.text()), Host: plain.Line(m.host), Importance: plain.Line(m.importance)}
}

// partsOf leaves out the texts that are nothing but marks.
func partsOf(texts ...string) (parts []part) {
	for _, said := range texts {
		if essence := essenceOf(said); essence != "" {
			parts = append(parts, part{strings.Join(strings.Fields(said), " "), essence})
		}
	}
	return parts
}

// essenceOf two texts, joined, is that of the two on one line.
func essenceOf(said string) string {
	gist := strings.TrimLeft(markdown.Gist(said), "> ")
	for _, mark := range [...]string{"- ", "[ ]", "[x]"} {
		gist = strings.TrimPrefix(gist, mark)
	}
	var essence strings.Builder
	essence.Grow(len(gist))
	for word := range strings.FieldsSeq(fold(gist)) {
		for _, r := range strings.TrimRight(word, ".*_") {
			if !strings.ContainsRune("*_`\\|\"'“”‘’。", r) {
				essence.WriteRune(r)
			}
		}
	}
	return essence.String()
}
