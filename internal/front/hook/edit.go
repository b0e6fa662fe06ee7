package hook

import (
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/text"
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
	original, encoding := text.Decode(old)
	edited := withLF(original)
	for _, replacement := range replacements {
		var known bool
		if edited, known = replacement.apply(edited); !known {
			return nil, false
		}
	}
	if mostlyCRLF := 2*strings.Count(original, "\r\n") > strings.Count(original, "\n"); mostlyCRLF {
		edited = strings.ReplaceAll(edited, "\n", "\r\n")
	}
	return encoding.Encode(edited), len(replacements) > 0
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
