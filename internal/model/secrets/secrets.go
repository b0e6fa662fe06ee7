// Package secrets finds credentials in text, by shapes that seldom raise a false alarm.
package secrets

import (
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/text"
)

// Finding is one credential. It never holds the value.
type Finding struct {
	Kind string `json:"kind"`
	// Line and LastLine count from 1; they differ for a private-key block.
	Line     int `json:"line"`
	LastLine int `json:"-"`
	// Unfinished is set if the text stops inside what may become a credential. Kind says so too.
	Unfinished bool `json:"-"`
	// Fingerprint is a hash of the value, to tell credentials apart.
	Fingerprint string `json:"fingerprint"`
}

// Find lists the credentials in a file (UTF-8, UTF-16 with a BOM, or any bytes), and the unfinished one that it may end in.
func Find(data []byte) []Finding {
	var findings []Finding
	for _, m := range locate(data) {
		findings = append(findings, m.Finding)
	}
	return findings
}

// Added lists the credentials of next that old (which may be nil) lacks. Its cost follows the change.
func Added(old, next []byte) []Finding {
	if len(old) > 0 && !text.IsUTF16(old) && !text.IsUTF16(next) {
		if before, after := aroundChange(old, next); len(after) < len(next) && len(lacking(before, after)) == 0 {
			return nil
		}
	}
	return lacking(old, next)
}

func lacking(old, next []byte) []Finding {
	findings := Find(next)
	if len(findings) == 0 {
		return nil
	}
	known := map[string]bool{}
	for _, f := range Find(old) {
		known[f.Fingerprint] = true
	}
	return slices.DeleteFunc(findings, func(f Finding) bool { return known[f.Fingerprint] })
}

// margin is longer than a credential, so one that a change touches lies whole within it.
const margin = 16 << 10

// aroundChange drops what both versions start and end with, but for a margin.
func aroundChange(old, next []byte) (before, after []byte) {
	head, tail := text.CommonEnds(old, next)
	head, tail = max(head-margin, 0), max(tail-margin, 0)
	return old[head : len(old)-tail], next[head : len(next)-tail]
}

// Redact replaces each credential for which pick returns true by a pointer, keeping the encoding, and JSON valid.
func Redact(data []byte, pick func(Finding) bool) []byte { return replace(data, pick, pointer) }

// Hide is Redact of all for a reader, who can tell its mark from the pointer that a redacted file really has.
func Hide(data []byte) []byte { return replace(data, func(Finding) bool { return true }, HiddenMark) }

// HiddenMark stands for a credential that is there, but is not shown.
func HiddenMark(kind string) string { return "[" + kind + " hidden]" }

func replace(data []byte, pick func(Finding) bool, standIn func(kind string) string) []byte {
	var out []byte
	done := 0
	for _, m := range locate(data) {
		if pick(m.Finding) {
			out = append(out, data[done:m.start]...)
			out = append(out, m.encoding.EncodePart(standIn(m.Kind))...)
			done = m.end
		}
	}
	if done == 0 {
		return data
	}
	return append(out, data[done:]...)
}

// pointer reads as an environment variable, which is where a credential belongs.
func pointer(kind string) string {
	return "${REDACTED_" + strings.ToUpper(strings.NewReplacer(" ", "_", "-", "_").Replace(kind)) + "}"
}

// Mask hides the credentials in text that is about to be printed or logged.
func Mask(message string) string {
	// A message is complete, so it ends in nothing unfinished.
	return strings.TrimSuffix(string(Redact([]byte(message+"\n"), func(Finding) bool { return true })), "\n")
}
