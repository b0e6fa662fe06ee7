package secrets

import (
	"bytes"
	"slices"
)

// A writer that streams can be read between any two bytes. So a text that stops inside what may become a credential
// has an unfinished one. Each reader says so when its run reaches the end; this file has what they share.

// unfinished is the span of a credential that starts at start, and that the text stops in.
func unfinished(kind string, text []byte, start int) []span {
	return []span{{kind: "unfinished " + kind, start: start, end: len(text), unfinished: true}}
}

// shortestWord is how many small letters tell a word from the start of a random value. One value in 80 has as many.
const shortestWord = 5

// longestCode is how many characters after a prefix may be a ticket's number or a model's size. So few give no token away.
const longestCode = 7

// isWord tells the "learn" of sk-learn from the start of a key, which may be in hex.
func isWord(run []byte) bool {
	return shortestWord <= len(run) && len(run) <= longestWord &&
		!slices.ContainsFunc(run, func(c byte) bool { return !isLower(c) }) && slices.Max(run) > 'f'
}

// inSentence reports whether a word in small letters and a space come right before at.
func inSentence(text []byte, at int) bool {
	return at >= 2 && text[at-1] == ' ' && isLower(text[at-2])
}

// startsAsPlaceholder is as much of isPlaceholder as a value's first characters can show.
func startsAsPlaceholder(run []byte) bool {
	return saysPlaceholder(run) || hasPrefix(bytes.ToLower(run), "xxx") || bytes.HasSuffix(run, []byte("..."))
}

// GoesOn reports whether next has the line that old stops in, and more after it.
// An unfinished credential of old is then judged by what it has become in next.
func GoesOn(old, next []byte) bool {
	line := old[bytes.LastIndexByte(old, '\n')+1:]
	return len(next) > 0 && bytes.Contains(next[:len(next)-1], line)
}
