package bundle

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"golang.org/x/text/unicode/norm"
)

// readText returns a file as UTF-8 with no BOM and LF endings; a missing file is "".
func readText(tree brain.Tree, blobs brain.Blobs, name string) (string, error) {
	data, err := brain.ReadPath(tree, blobs, name)
	if err != nil {
		return "", err
	}
	content, ok := text.ToUTF8(text.Of(data))
	if !ok || text.IsBinary(data) {
		return "", fmt.Errorf("%q is not text in UTF-8, UTF-16 or GBK; save it as UTF-8 and try again", name)
	}
	return strings.ReplaceAll(content, "\r\n", "\n"), nil
}

// A page is a Markdown file with its template.
type page struct {
	*markdown.Document
	template markdown.Template
}

func readPage(tree brain.Tree, blobs brain.Blobs, name string) (page, error) {
	content, err := readText(tree, blobs, name)
	if err != nil {
		return page{}, err
	}
	template, err := brain.ReadPath(tree, blobs, markdown.TemplatePath(name))
	return page{markdown.Parse([]byte(content)), markdown.ParseTemplate(template, []byte(content))}, err
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// slug makes a name fit for a file name or an entry's tag on any system.
func slug(name string) string {
	words := strings.FieldsFunc(norm.NFC.String(name), func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) })
	if len(words) == 0 {
		return "soul"
	}
	runes := []rune(strings.Join(words, "-"))
	return string(runes[:min(len(runes), 40)])
}
