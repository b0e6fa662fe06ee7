package secrets

import (
	"bytes"
	"slices"
)

// A token is a prefix, then a run of letters, digits and extra characters.
type token struct {
	kind  string
	extra string
	// least and most bound the run's length; most is 0 where vendors may lengthen it.
	least, most int
	// distinctive prefixes end no ordinary word, so they count even when glued to one.
	distinctive bool
	// startsNames is set for a prefix that ordinary names have too, such as sk-learn.
	startsNames bool
	// startsCodes is set for one that short codes have, such as pplx-7b. Its first characters pass: see longestCode.
	startsCodes bool
}

// gluedMost is the longest word that a prefix may be glued to. In a longer one, such as base64, it is there by chance.
const gluedMost = 100

func (t token) read(text []byte, start, body int) ([]span, int) {
	glued := !startsWord(text, start)
	if glued && (!t.distinctive || start > gluedMost && runEnd(text[:start], start-gluedMost, "_-") == start) {
		return nil, 0
	}
	resume := runEnd(text, body, t.extra)
	// A full stop or Markdown's emphasis may follow.
	end := resume
	for end-body > t.least && !isAlnum(text[end-1]) {
		end--
	}
	switch short := end-body < t.least; {
	case t.most > 0 && end-body > t.most:
		return nil, resume
	case !short && !isPlaceholder(text[body:end]):
		return whole(t.kind, start, end), resume
	case resume == len(text) && t.mayGrowFrom(text[body:]):
		return unfinished(t.kind, text, start), resume
	case short:
		return nil, 0
	}
	return nil, resume
}

// mayGrowFrom reports whether a run that is no token can still become one.
func (t token) mayGrowFrom(run []byte) bool {
	if len(run) == 0 || startsAsPlaceholder(run) || t.startsNames && isWord(run) || t.startsCodes && len(run) <= longestCode {
		return false
	}
	// The numbers that a Slack token starts with are long enough for a token, and pass for a placeholder.
	startsWithNumbers := isDigit(run[0]) && slices.Contains(run, '-')
	return len(run) < t.least || startsWithNumbers
}

const (
	awsIDLength     = 20
	awsSecretLength = 40
	// The secret starts at most this many bytes after the id, or after its own label.
	awsReachFromID, awsReachFromLabel = 100, 12
)

// readAWSKeyID also takes the secret that follows the id, which has no prefix of its own.
func readAWSKeyID(text []byte, start, body int) ([]span, int) {
	end := runEnd(text[:min(start+awsIDLength+1, len(text))], body, "")
	id := text[start:end]
	if slices.ContainsFunc(id, isLower) || !startsWord(text, start) {
		return nil, 0
	}
	isCode := hasPrefix(id, "ACCA") && end-body <= longestCode
	if end == len(text) && body < end && !isCode && len(id) < awsIDLength && !startsAsPlaceholder(text[body:]) {
		return unfinished("AWS access key", text, start), end
	}
	// These begin ordinary words in capitals.
	wordLike := (hasPrefix(id, "ASIA") || hasPrefix(id, "ACCA")) && !slices.ContainsFunc(id, isDigit)
	if len(id) != awsIDLength || wordLike || isPlaceholder(text[body:end]) {
		return nil, 0
	}
	return append(whole("AWS access key", start, end), awsSecretWithin(text, end, awsReachFromID)...), end
}

func readLabelledAWSSecret(text []byte, _, body int) ([]span, int) {
	return awsSecretWithin(text, body, awsReachFromLabel), 0
}

// awsSecretWithin finds a secret access key that starts at most reach bytes after from.
func awsSecretWithin(text []byte, from, reach int) []span {
	window := text[:min(from+reach+awsSecretLength+1, len(text))]
	for at := from; at <= from+reach && at < len(text); at++ {
		if text[at] == '\\' {
			at++
			continue
		}
		end := runEnd(window, at, "/+")
		switch value := text[at:end]; {
		case len(value) == awsSecretLength && isMixedCase(value) && !isPlaceholder(value):
			return whole("AWS secret key", at, end)
		case inSentence(text, at) && isWord(value):
		case end == len(text) && len(value) < awsSecretLength && !startsAsPlaceholder(value):
			return unfinished("AWS secret key", text, at)
		}
		at = max(at, end-1)
	}
	return nil
}

// saysPlaceholder reports whether a token's body has a word that marks it as made up.
func saysPlaceholder(body []byte) bool {
	lower := bytes.ToLower(body)
	if containsAny(lower, "xxxxxx", "example", "placeholder", "redacted", "changeme") {
		return true
	}
	// "your" can turn up in a random token by chance, but a random token also has digits.
	return !slices.ContainsFunc(body[min(len("api03-"), len(body)):], isDigit) && containsAny(lower, "your", "token", "dummy")
}

const longestWord, mostTypedCharacters = 15, 3

// isPlaceholder reports whether a token's body was typed by a person, not drawn at random.
func isPlaceholder(body []byte) bool {
	var seen [256]bool
	distinct, longest, run := 0, 0, 0
	for _, c := range body {
		if !isAlnum(c) {
			run = 0
			continue
		}
		run++
		longest = max(longest, run)
		if !seen[c] {
			seen[c] = true
			distinct++
		}
	}
	hyphenatedWords := longest <= longestWord && !isMixedCase(body)
	return distinct <= mostTypedCharacters || hyphenatedWords || saysPlaceholder(body)
}

func containsAny(text []byte, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(text, []byte(word)) })
}
