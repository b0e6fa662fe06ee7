package bundle

import (
	"fmt"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/unicode/norm"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
)

// toUTF8 converts text that is clearly GBK. Western code pages often decode as GBK too,
// but seldom to its common characters, both of whose bytes are high.
func toUTF8(text string) (converted string, ok bool) {
	if utf8.ValidString(text) {
		return text, true
	}
	common, rare := 0, 0
	for i := 0; i < len(text); i++ {
		if text[i] < utf8.RuneSelf {
			continue
		}
		if i++; i < len(text) && text[i-1] > 0xa0 && text[i] > 0xa0 {
			common++
		} else {
			rare++
		}
	}
	converted, err := simplifiedchinese.GBK.NewDecoder().String(text)
	return converted, err == nil && common > 0 && common >= rare && !strings.ContainsRune(converted, utf8.RuneError)
}

// readText returns a file as UTF-8 with no BOM and LF endings; a missing file is "".
func readText(tree brain.Tree, blobs brain.Blobs, name string) (string, error) {
	data, err := readFile(tree, blobs, name)
	if err != nil {
		return "", err
	}
	text, _ := markdown.Decode(data)
	text, ok := toUTF8(text)
	if !ok || markdown.IsBinary(data) {
		return "", fmt.Errorf("%q is not text in UTF-8, UTF-16 or GBK; save it as UTF-8 and try again", name)
	}
	return strings.ReplaceAll(text, "\r\n", "\n"), nil
}

// A page is a Markdown file with its template.
type page struct {
	*markdown.Document
	template markdown.Template
}

func readPage(tree brain.Tree, blobs brain.Blobs, name string) (page, error) {
	text, err := readText(tree, blobs, name)
	if err != nil {
		return page{}, err
	}
	template, err := readFile(tree, blobs, markdown.TemplatePath(name))
	return page{markdown.Parse([]byte(text)), markdown.ParseTemplate(template)}, err
}

func isMarkdown(name string) bool {
	ext := strings.ToLower(path.Ext(name))
	return ext == ".md" || ext == ".markdown"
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
