package diary

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// fold gives one spelling to all that a search takes for the same: either case, either width, accents composed or not.
func fold(text string) string {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return otherLowerCase.Replace(strings.ToLower(norm.NFKC.String(text)))
		}
	}
	return strings.ToLower(text)
}

// otherLowerCase has the small letters whose capitals are those of other letters.
var otherLowerCase = strings.NewReplacer("ς", "σ", "ß", "ss", "ı", "i")
