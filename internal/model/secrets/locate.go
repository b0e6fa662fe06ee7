package secrets

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/text"
)

// A match is a finding with its place in the file.
type match struct {
	Finding
	start, end int
	encoding   text.Encoding
}

// locate returns the credentials in order, with no overlaps, in whatever encoding each of them stands.
func locate(data []byte) []match {
	views := text.Views(data)
	var matches []match
	for _, view := range views {
		for _, s := range scan(view.Bytes) {
			finding := Finding{Kind: s.kind, Unfinished: s.unfinished, Fingerprint: fingerprint(view.Bytes[s.start:s.end])}
			if s.unfinished {
				// A password is the same text before its @ as after, but allowing the one does not allow the other.
				finding.Fingerprint = fingerprint([]byte(finding.Fingerprint))
			}
			matches = append(matches, match{finding, view.Offset(s.start), min(view.Offset(s.end), len(data)), view.Encoding})
		}
	}
	matches = withoutOverlaps(matches)
	own, line, counted := views[0], 1, 0
	lineAt := func(offset int) int {
		line += bytes.Count(own.Bytes[counted:own.Index(offset)], []byte("\n"))
		counted = own.Index(offset)
		return line
	}
	for i := range matches {
		matches[i].Line = lineAt(matches[i].start)
		matches[i].LastLine = lineAt(matches[i].end)
	}
	return matches
}

// withoutOverlaps joins overlapping matches, such as a token used as a URL's password.
func withoutOverlaps(matches []match) []match {
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(a.start, b.start) })
	var kept []match
	for _, m := range matches {
		last := len(kept) - 1
		switch {
		case last < 0 || m.start >= kept[last].end:
			kept = append(kept, m)
		case m.start == kept[last].start && m.end >= kept[last].end:
			kept[last] = m
		default:
			kept[last].end = max(kept[last].end, m.end)
		}
	}
	return kept
}

// fingerprint passes over white space, so that a key block stays the same when it is indented or gets CRLF.
func fingerprint(value []byte) string {
	sum := sha256.Sum256(bytes.Join(bytes.Fields(value), nil))
	return hex.EncodeToString(sum[:8])
}
