package secrets

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
)

const (
	// A line of a key has at least leastKeyLine bytes, a whole one fullKeyLine, and no more than mostKeyLine are judged.
	leastKeyLine, fullKeyLine, mostKeyLine = 20, 60, 80
	// These bound "RSA PRIVATE KEY-----", and the "Name: value" lines below it.
	mostLabel, mostHeaders, mostHeader, mostHeaderName = 60, 4, 200, 30
	// A key's lines may be parted by indentation, quote marks, line numbers and JSON's commas, but not by much.
	mostKeyGap, mostKeyWords = 80, 4
	keyFiller                = " \t\r\n>\"',#|*-"
	// A backslash belongs to an escape inside a JSON string.
	keyExtra = `+/=\`
)

// readKeyBlock takes a PEM or PGP private key with the base64 after it, even if its end is cut off.
// A header with no key under it is only a mention.
func readKeyBlock(text []byte, start, label int) ([]span, int) {
	at, ok := keyLabelEnd(text, label)
	if !ok {
		return nil, 0
	}
	at = skipArmorHeaders(text, at)
	end := 0
	var rest []span
	for last, words := at, 0; at < len(text) && at-last <= mostKeyGap && words <= mostKeyWords; {
		if end > 0 && hasPrefix(text[at:], "-----END ") {
			if closed, ok := keyLabelEnd(text, at+len("-----END ")); ok {
				end = closed
			}
			break
		}
		if text[at] > unicode.MaxASCII || strings.IndexByte(keyFiller, text[at]) >= 0 {
			at++
			continue
		}
		next := runEnd(text, at, keyExtra)
		line := bytes.TrimRight(text[at:next], `\`)
		switch {
		case next == at:
			words = mostKeyWords + 1
		case len(line) >= leastKeyLine && (end > 0 || looksLikeKey(line, text[next:])):
			end, last, words = at+len(line), next, 0
		case next == len(text) && mayStartKeyLine(text, at):
			rest = unfinished("private key", text, at)
		case len(line) < leastKeyLine:
			words++
		default:
			return nil, 0
		}
		at = next
	}
	if end == 0 {
		return rest, 0
	}
	return append(whole("private key", start, end), rest...), end
}

// mayStartKeyLine reports whether the run from at, which the text stops in, can still become a line of a key.
func mayStartKeyLine(text []byte, at int) bool {
	run := text[at:]
	isProse := inSentence(text, at) && !slices.ContainsFunc(run, isUpper)
	return len(run) < mostKeyLine && !isProse && !startsAsPlaceholder(run)
}

// keyLabelEnd reads "RSA PRIVATE KEY-----" and the like.
func keyLabelEnd(text []byte, at int) (end int, ok bool) {
	label, _, closed := bytes.Cut(text[at:min(at+mostLabel, len(text))], []byte("-----"))
	ok = closed && runEnd(label, 0, " ") == len(label) && bytes.Contains(label, []byte("PRIVATE KEY"))
	return at + len(label) + len("-----"), ok
}

// skipArmorHeaders passes the "Name: value" lines that come before the base64 of encrypted and PGP keys.
func skipArmorHeaders(text []byte, at int) int {
	for range mostHeaders {
		window := text[at:min(at+mostHeader, len(text))]
		name, value, _ := bytes.Cut(window, []byte(": "))
		if len(name) > mostHeaderName || !containsAny(name, "Proc-Type", "DEK-Info", "Version", "Comment") {
			break
		}
		length := bytes.IndexAny(value, "\r\n\\\"")
		if length < 0 {
			break
		}
		at += len(name) + len(": ") + length
	}
	return at
}

// looksLikeKey judges a block's first line. Manuals show the first few characters and an ellipsis.
func looksLikeKey(line, after []byte) bool {
	abridged := len(line) < fullKeyLine && (hasPrefix(after, "...") || hasPrefix(after, "…"))
	line = line[:min(len(line), mostKeyLine)]
	return !abridged && isMixedCase(line) && (slices.ContainsFunc(line, isDigit) || len(line) >= fullKeyLine || bytes.Contains(line, []byte("MII"))) &&
		!isPlaceholder(line)
}
