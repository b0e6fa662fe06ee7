package agenthook

import (
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
)

// toolInput has the fields of every host's writing tools. Text that is nil was not sent, which differs from empty.
type toolInput struct {
	Path    string  `json:"file_path"`
	Content *string `json:"content"`
	replacement
	Edits []replacement `json:"edits"`
}

type replacement struct {
	Old *string `json:"old_string"`
	New *string `json:"new_string"`
	// Each host, and each version of it, has its own word for more than one.
	ReplaceAll    bool `json:"replace_all"`
	AllowMultiple bool `json:"allow_multiple"`
	Expected      int  `json:"expected_replacements"`
}

func overwrite(input toolInput, _ []byte) ([]byte, bool) {
	if input.Content == nil {
		return nil, false
	}
	return []byte(*input.Content), true
}

func editOnce(input toolInput, old []byte) ([]byte, bool) { return edit(old, input.replacement) }

func editInTurn(input toolInput, old []byte) ([]byte, bool) { return edit(old, input.Edits...) }

// edit does as the hosts do: it matches with LF endings, and writes a CRLF file back with CRLF.
func edit(old []byte, replacements ...replacement) ([]byte, bool) {
	original, encoding := markdown.Decode(old)
	text := withLF(original)
	for _, replacement := range replacements {
		var known bool
		if text, known = replacement.apply(text); !known {
			return nil, false
		}
	}
	if 2*strings.Count(original, "\r\n") > strings.Count(original, "\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return encoding.Encode(text), len(replacements) > 0
}

// apply is not known for text that is missing or ambiguous: the host then refuses the edit, or guesses in its own way.
func (r replacement) apply(text string) (next string, known bool) {
	if r.Old == nil || r.New == nil {
		return "", false
	}
	from, to := withLF(*r.Old), withLF(*r.New)
	if from == "" {
		return to, strings.TrimSpace(text) == "" // This is how an edit makes a file.
	}
	count := strings.Count(text, from)
	wanted := r.ReplaceAll || r.AllowMultiple || count == max(r.Expected, 1)
	if count == 0 || !wanted || len(text)+count*(len(to)-len(from)) > brain.MaxFileSize {
		return "", false
	}
	return strings.ReplaceAll(text, from, to), true
}

func withLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }
