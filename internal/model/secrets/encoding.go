package secrets

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"unicode/utf8"
)

// A match is a finding with its place in the file.
type match struct {
	Finding
	start, end int
	// order is nil unless the value is in UTF-16.
	order binary.ByteOrder
}

// locate returns the credentials in order, with no overlaps. It tries each encoding that data may hold,
// because a shell's >> appends in its own, whatever the file began with.
func locate(data []byte) []match {
	matches := place(data, 0, nil)
	lines, unit := data, 1
	if order := byteOrder(data); order != nil {
		lines, unit = narrow(data, order), 2
		matches = append(matches, place(lines, 0, order)...)
	} else if bytes.IndexByte(data, 0) >= 0 && bytes.Contains(data, []byte("\r\x00\n\x00")) {
		for offset := range 2 {
			matches = append(matches, place(narrow(data[offset:], binary.LittleEndian), offset, binary.LittleEndian)...)
		}
	}
	matches = withoutOverlaps(matches)
	line, counted := 1, 0
	lineAt := func(offset int) int {
		line += bytes.Count(lines[counted:offset/unit], []byte("\n"))
		counted = offset / unit
		return line
	}
	for i := range matches {
		matches[i].Line = lineAt(matches[i].start)
		matches[i].LastLine = lineAt(matches[i].end)
	}
	return matches
}

// place scans text, which starts at offset in the file and was narrowed from order, if that is set.
func place(text []byte, offset int, order binary.ByteOrder) []match {
	unit := 1
	if order != nil {
		unit = 2
	}
	var matches []match
	for _, s := range scan(text) {
		finding := Finding{Kind: s.kind, Fingerprint: fingerprint(text[s.start:s.end])}
		matches = append(matches, match{finding, offset + s.start*unit, offset + s.end*unit, order})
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

// byteOrder returns nil unless data starts with a UTF-16 BOM.
func byteOrder(data []byte) binary.ByteOrder {
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}):
		return binary.LittleEndian
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}):
		return binary.BigEndian
	}
	return nil
}

// narrow gives one byte for each UTF-16 unit. Credentials are ASCII, so all other units may look alike.
func narrow(data []byte, order binary.ByteOrder) []byte {
	text := make([]byte, len(data)/2)
	for i := range text {
		text[i] = byte(min(order.Uint16(data[2*i:]), utf8.RuneSelf))
	}
	return text
}

func widen(ascii string, order binary.ByteOrder) []byte {
	if order == nil {
		return []byte(ascii)
	}
	wide := make([]byte, 2*len(ascii))
	for i := range len(ascii) {
		order.PutUint16(wide[2*i:], uint16(ascii[i]))
	}
	return wide
}
