package markdown

import (
	"slices"
	"strings"
	"unicode"

	"github.com/relic-sync/relic-sync/internal/model/text"
)

const (
	longestLabel   = 96               // bytes, marks included; a colon later in a line is punctuation
	longestTitle   = 2 * longestLabel // bytes of a heading or header line that is searched for a label
	mostLabelWords = 5                // in the label of an empty field; more make a sentence
	emphasis       = "*_` \t"
)

// cutField splits "- **Label:** value" or "| Label | value |". Both parts keep their emphasis.
func cutField(key string) (label, value string, ok bool) {
	field := stripMarkers(key)
	if row, isRow := strings.CutPrefix(field, "|"); isRow {
		label, value, ok = strings.Cut(row, "|")
		value, ok = strings.TrimSuffix(value, "|"), ok && len(label) <= longestLabel
	} else {
		label, value, _ = text.CutAtColon(field, longestLabel)
		ok = label != ""
	}
	if !ok {
		return "", "", false
	}
	return text.Legible(label), value, true
}

// stripMarkers drops the indent and any quote and list markers.
func stripMarkers(key string) string {
	_, rest := cutMarkers(key)
	return rest
}

// labelNames returns the plain names in a label: "**名字 / Name（必填）**" has "名字" and "name".
func labelNames(label string) []string {
	var names []string
	if number, rest, found := strings.Cut(label, "、"); found && strings.Trim(number, emphasis+"一二三四五六七八九十") == "" {
		label = rest
	}
	for _, part := range strings.FieldsFunc(withoutParenthesized(label), func(r rune) bool { return strings.ContainsRune("/／|·", r) }) {
		words := strings.FieldsFunc(strings.ToLower(part), func(r rune) bool { return !unicode.IsLetter(r) })
		// A bilingual label may have no slash: "名字 Name".
		if len(words) > 1 && scriptOf(words[0]) != scriptOf(words[len(words)-1]) {
			split := 1
			for scriptOf(words[split]) == scriptOf(words[0]) {
				split++
			}
			names = append(names, strings.Join(words[:split], " "))
			words = words[split:]
		}
		if len(words) > 0 {
			names = append(names, strings.Join(words, " "))
		}
	}
	return names
}

// SameTitle reports whether two headings have a name in common, as "Likes" and "喜好 / Likes" do.
func SameTitle(a, b string) bool {
	if max(len(a), len(b)) > longestTitle || strings.ContainsFunc(a+b, unicode.IsDigit) {
		return a == b
	}
	names := labelNames(a)
	return slices.ContainsFunc(labelNames(b), func(name string) bool { return slices.Contains(names, name) })
}

// lookUp finds the meaning of a label. Its other names must mean the same, or be in another script:
// "代号 / Name" is a name, but "Name / Role" is not.
func lookUp[Meaning comparable](label string, known map[string]Meaning) (meaning Meaning) {
	var none Meaning
	names := labelNames(label)
	for _, name := range names {
		if meaning = known[name]; meaning == none {
			continue
		}
		for _, other := range names {
			if known[other] != meaning && scriptOf(other) == scriptOf(name) {
				return none
			}
		}
		break
	}
	return meaning
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// script is as much of a writing system as it takes to tell the halves of a bilingual label apart.
type script uint8

const (
	latinScript script = iota
	cjkScript
	otherScript
)

func scriptOf(word string) script {
	switch {
	case isCJK(word):
		return cjkScript
	case strings.ContainsFunc(word, func(r rune) bool { return r > unicode.MaxLatin1 && !unicode.Is(unicode.Latin, r) }):
		return otherScript
	}
	return latinScript
}

func isCJK(word string) bool {
	return strings.ContainsFunc(word, func(r rune) bool { return r >= firstCJKRune })
}

// withoutParenthesized drops what stands in parentheses.
func withoutParenthesized(text string) string {
	depth := 0
	return strings.Map(func(r rune) rune {
		switch {
		case r == '(' || r == '（':
			depth++
		case (r == ')' || r == '）') && depth > 0:
			depth--
		case depth == 0:
			return r
		}
		return -1
	}, text)
}

// wordCount counts words that have no digit, taking two CJK characters for one.
func wordCount(text string) int {
	halves := 0
	for word := range strings.FieldsSeq(text) {
		if !isCJK(word) {
			if strings.ContainsFunc(word, unicode.IsLetter) && !strings.ContainsFunc(word, unicode.IsDigit) {
				halves += 2
			}
			continue
		}
		for _, r := range word {
			if r >= firstCJKRune && unicode.IsLetter(r) {
				halves++
			}
		}
	}
	return (halves + 1) / 2
}
