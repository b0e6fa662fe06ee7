package validate

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/jsondoc"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/secrets"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

const fixJSON = "Correct the JSON and write the file again."

func isJSON(rule profile.Rule) bool { return rule == profile.State || rule == profile.Records }

func checkJSON(w write) ruling {
	if text.IsBlank(w.next) {
		return ruling{}
	}
	next, err := jsondoc.Parse(w.next)
	if err != nil {
		return ruling{reason: "it is not valid JSON: " + err.Error(), advice: fixJSON}
	}
	// An old version that is broken promises nothing, and parses as a missing value.
	old, _ := jsondoc.Parse(w.old)
	versions := jsonVersions{old: old, next: next, removed: map[string]bool{}}
	for _, gone := range removedCredentials(w.old, w.next) {
		versions.removed[gone.Fingerprint] = true
	}
	switch {
	case w.row.Rule == profile.Records && !next.Is(jsondoc.Array):
		return ruling{reason: "it is not a JSON array"}
	case w.row.Rule == profile.Records:
		return versions.checkRecords("the file", old, next)
	case !next.Is(jsondoc.Object):
		return ruling{reason: "it is not a JSON object"}
	}
	return cmp.Or(versions.checkFields(w.row.Fields.Fixed, versions.checkFixed),
		versions.checkFields(w.row.Fields.Latched, checkLatched),
		versions.checkFields(w.row.Fields.Growing, versions.checkRecords))
}

type jsonVersions struct {
	old, next *jsondoc.Value
	// removed has the fingerprints of the credentials that the write takes out.
	removed map[string]bool
}

// checkFields holds each field of the old version that the patterns name against its next value.
func (v jsonVersions) checkFields(patterns []string, check func(name string, old, next *jsondoc.Value) ruling) (found ruling) {
	for _, pattern := range patterns {
		now := map[string]*jsondoc.Value{}
		for _, field := range v.next.Find(pattern) {
			now[strings.Join(field.Keys, "\x00")] = field.Value
		}
		for _, field := range v.old.Find(pattern) {
			found = cmp.Or(found, check(plain.Excerpt(field.Path()), field.Value, now[strings.Join(field.Keys, "\x00")]))
		}
	}
	return found
}

func (v jsonVersions) checkFixed(name string, old, next *jsondoc.Value) ruling {
	if old.IsUnset() || jsondoc.Equal(old, next) || v.heldRemovedCredential(old) {
		return ruling{}
	}
	return ruling{reason: "the fixed field " + name + " was changed or removed"}
}

func checkLatched(name string, old, next *jsondoc.Value) ruling {
	if old.IsTrue() && !next.IsTrue() {
		return ruling{reason: name + " was true, and has to stay so"}
	}
	return ruling{}
}

func (v jsonVersions) checkRecords(name string, old, next *jsondoc.Value) ruling {
	left := tally{}
	for _, key := range next.ItemKeys() {
		left[key]++
	}
	for i, key := range old.ItemKeys() {
		record := old.Items[i]
		if left[key]--; left[key] < 0 && !v.heldRemovedCredential(record) {
			return ruling{reason: "a record of " + name + " was changed or removed", line: string(record.Encode(jsondoc.Style{Spaced: true}))}
		}
	}
	return ruling{}
}

// heldRemovedCredential excuses a value rather than a line, since a whole document may be on one line.
func (v jsonVersions) heldRemovedCredential(value *jsondoc.Value) bool {
	held := secrets.Find(value.Encode(jsondoc.Style{Spaced: true}))
	return slices.ContainsFunc(held, func(credential secrets.Finding) bool { return v.removed[credential.Fingerprint] })
}

// brokenJSON returns what is wrong with a line of a JSON-lines file, or nil.
func brokenJSON(key string) *jsondoc.SyntaxError {
	var broken *jsondoc.SyntaxError
	if _, err := jsondoc.Parse([]byte(key)); key != "" && errors.As(err, &broken) {
		return broken
	}
	return nil
}

// checkJSONLines checks the lines that a write brings.
func checkJSONLines(old, next []byte) ruling {
	oldText, nextText := text.Of(old), text.Of(next)
	start, _ := text.CommonLines(oldText, nextText)
	had := tallyOf(markdown.Split(oldText[start:]))
	// What lands on a line that a crashed writer left half-written cannot be valid, and must not be refused for ever.
	halfLine := text.Unfinished(oldText)
	for i, line := range markdown.Split(nextText[start:]) {
		if i == 0 && brokenJSON(text.Key(halfLine)) != nil && strings.HasPrefix(line.Raw, halfLine) || isHalfWritten(line) {
			continue
		}
		if broken := brokenJSON(line.Key); broken != nil && had[line.Key] == 0 {
			broken.Line = strings.Count(nextText[:start], "\n") + i + 1
			return ruling{reason: fmt.Sprintf("it is not valid JSON: %v", broken), advice: fixJSON}
		}
	}
	return ruling{}
}

// isHalfWritten reports whether a last line is the start of a record, whose writer may not have finished.
func isHalfWritten(line markdown.Line) bool {
	if strings.HasSuffix(line.Raw, "\n") {
		return false
	}
	return errors.Is(json.NewDecoder(strings.NewReader(line.Raw)).Decode(new(json.RawMessage)), io.ErrUnexpectedEOF)
}

// keepsJSONLines reports whether next starts with the records of old, however they are now spelled.
func keepsJSONLines(old, next []byte) bool {
	had, has := jsonLines(old), jsonLines(next)
	return len(had) <= len(has) && slices.Equal(had, has[:len(had)])
}

func jsonLines(data []byte) (records []string) {
	for key := range text.Keys(data) {
		if value, _ := jsondoc.Parse([]byte(key)); key != "" {
			records = append(records, cmp.Or(value.Canonical(), key))
		}
	}
	return records
}
