package validate

import (
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/secrets"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// removedCredentials lists where old has a credential that next has less often.
func removedCredentials(old, next []byte) []secrets.Finding {
	found := secrets.Find(old)
	if len(found) == 0 {
		return nil
	}
	surplus := map[string]int{}
	for _, credential := range found {
		surplus[credential.Fingerprint]++
	}
	for _, credential := range secrets.Find(next) {
		surplus[credential.Fingerprint]--
	}
	return slices.DeleteFunc(found, func(credential secrets.Finding) bool { return surplus[credential.Fingerprint] <= 0 })
}

// withoutRemovedCredentials excuses the lines of old from which the write takes a credential.
func withoutRemovedCredentials(old, next []byte) []byte {
	removed := removedCredentials(old, next)
	if len(removed) == 0 {
		return old
	}
	content, encoding := text.Decode(old)
	oldLines := markdown.Split(content)
	holds := make([]bool, len(oldLines))
	for _, credential := range removed {
		for i := credential.Line - 1; i < min(max(credential.Line, credential.LastLine), len(holds)); i++ {
			holds[i] = true
		}
	}
	return withoutExcused(&markdown.Document{Encoding: encoding, Lines: oldLines}, holds, markdown.LinesOf(next))
}

// keyBlockLines maps the lines of private-key blocks to their kind; seen alone, such a line cannot be recognised.
func keyBlockLines(data []byte) map[string]string {
	hidden := map[string]string{}
	var lines []markdown.Line
	for _, credential := range secrets.Find(data) {
		if credential.LastLine <= credential.Line {
			continue
		}
		if lines == nil {
			lines = markdown.LinesOf(data)
		}
		for _, line := range lines[credential.Line-1 : min(credential.LastLine, len(lines))] {
			hidden[line.Key] = "[" + credential.Kind + "]"
		}
	}
	return hidden
}
