package hook

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/app/hosts"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/hermes"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// toolInput has the fields of every host's writing tools, under each host's name for them.
// Text that is nil was not sent, which differs from empty.
type toolInput struct {
	Path         string  `json:"file_path"`
	OpenCodePath string  `json:"filePath"`
	ShortPath    string  `json:"path"`
	Content      *string `json:"content"`
	replacement
	Edits []replacement `json:"edits"`

	CodexPatch    string `json:"command"`
	OpenCodePatch string `json:"patchText"`
	OpenClawPatch string `json:"input"`
	HermesPatch   string `json:"patch"`
	Mode          string `json:"mode"`

	// These are of Hermes's memory tool.
	Target     string           `json:"target"`
	Action     string           `json:"action"`
	OldEntry   string           `json:"old_text"`
	Operations []storeOperation `json:"operations"`
}

type replacement struct {
	Old         *string `json:"old_string"`
	New         *string `json:"new_string"`
	OpenCodeOld *string `json:"oldString"`
	OpenCodeNew *string `json:"newString"`
	OpenClawOld *string `json:"oldText"`
	OpenClawNew *string `json:"newText"`
	// Each host, and each version of it, has its own word for more than one.
	ReplaceAll    bool `json:"replace_all"`
	OpenCodeAll   bool `json:"replaceAll"`
	AllowMultiple bool `json:"allow_multiple"`
	Expected      int  `json:"expected_replacements"`
}

// tool returns what a call would do to files, with their paths as the model gave them.
type tool func(input toolInput, host hosts.Host) []app.FileEdit

func oneFile(apply func(input toolInput, old []byte) (next []byte, known bool)) tool {
	return func(input toolInput, _ hosts.Host) []app.FileEdit {
		path := cmp.Or(input.Path, input.OpenCodePath, input.ShortPath)
		if path == "" {
			return nil
		}
		return []app.FileEdit{{File: path, Apply: func(old []byte) ([]byte, bool) { return apply(input, old) }}}
	}
}

func patchTool(input toolInput, _ hosts.Host) []app.FileEdit {
	return patchEdits(cmp.Or(input.CodexPatch, input.OpenCodePatch, input.OpenClawPatch, input.HermesPatch))
}

func hermesPatchTool(input toolInput, host hosts.Host) []app.FileEdit {
	if input.Mode == "patch" {
		return patchTool(input, host)
	}
	return oneFile(edit)(input, host)
}

func overwrite(input toolInput, _ []byte) ([]byte, bool) {
	if input.Content == nil {
		return nil, false
	}
	return []byte(*input.Content), true
}

// edit makes the call's replacements in turn.
func edit(input toolInput, old []byte) ([]byte, bool) {
	if len(input.Edits) == 0 {
		input.Edits = []replacement{input.replacement}
	}
	return withLFEndings(old, func(edited string) (_ string, known bool) {
		for _, replacement := range input.Edits {
			if edited, known = replacement.apply(edited); !known {
				break
			}
		}
		return edited, known
	})
}

// withLFEndings does as the hosts do: it edits with LF endings, and writes a CRLF file back with CRLF.
func withLFEndings(old []byte, edit func(string) (string, bool)) ([]byte, bool) {
	original, encoding := text.Decode(old)
	edited, known := edit(withLF(original))
	if mostlyCRLF := 2*strings.Count(original, "\r\n") > strings.Count(original, "\n"); mostlyCRLF {
		edited = strings.ReplaceAll(edited, "\n", "\r\n")
	}
	return encoding.Encode(edited), known
}

// apply is not known for text that is missing or ambiguous: the host then refuses the edit, or guesses in its own way.
func (r replacement) apply(text string) (next string, known bool) {
	old, replaced := cmp.Or(r.Old, r.OpenCodeOld, r.OpenClawOld), cmp.Or(r.New, r.OpenCodeNew, r.OpenClawNew)
	if old == nil || replaced == nil {
		return "", false
	}
	from, to := withLF(*old), withLF(*replaced)
	if from == "" {
		return to, strings.TrimSpace(text) == "" // This is how an edit makes a file.
	}
	count := strings.Count(text, from)
	wanted := r.ReplaceAll || r.OpenCodeAll || r.AllowMultiple || count == max(r.Expected, 1)
	if count == 0 || !wanted || len(text)+count*(len(to)-len(from)) > brain.MaxFileSize {
		return "", false
	}
	return strings.ReplaceAll(text, from, to), true
}

func withLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// storeOperation adds an entry to one of Hermes's stores, or replaces or removes the one that has OldEntry in it.
type storeOperation struct {
	Action   string  `json:"action"`
	Content  *string `json:"content"`
	OldEntry string  `json:"old_text"`
}

func hermesMemoryTool(input toolInput, host hosts.Host) []app.FileEdit {
	home, err := host.Folder()
	store, found := map[string]string{"": profile.MemoryStore, "memory": profile.MemoryStore, "user": profile.UserStore}[input.Target]
	if err != nil || !found {
		return nil
	}
	if len(input.Operations) == 0 {
		input.Operations = []storeOperation{{input.Action, input.Content, input.OldEntry}}
	}
	return []app.FileEdit{{File: filepath.Join(home, store), Apply: func(old []byte) (_ []byte, known bool) {
		entries := hermes.Entries(old)
		for _, operation := range input.Operations {
			if entries, known = operation.apply(entries); !known {
				return nil, false
			}
		}
		return []byte(hermes.Join(entries)), true
	}}}
}

func (o storeOperation) apply(entries []string) (next []string, known bool) {
	var added []string
	if o.Action != "remove" {
		if o.Content == nil {
			return nil, false
		}
		added = []string{strings.TrimSpace(*o.Content)}
	}
	if o.Action == "add" {
		return append(entries, added...), true
	}
	matches := func(entry string) bool { return strings.Contains(entry, strings.TrimSpace(o.OldEntry)) }
	at := slices.IndexFunc(entries, matches)
	if at < 0 || slices.ContainsFunc(entries[at+1:], matches) || o.Action != "remove" && o.Action != "replace" {
		return nil, false
	}
	return slices.Replace(entries, at, at+1, added...), true
}
