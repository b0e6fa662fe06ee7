// Package compare makes a version of a file readable, and sets two versions side by side, word by word.
package compare

import (
	"strings"
	"unicode/utf8"

	"github.com/relic-sync/relic-sync/internal/model/secrets"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// Text is one version of a file, for a reader. The zero Text is no file.
type Text struct {
	// Content is decoded, with LF endings and credentials hidden. Control characters are still there.
	Content string
	// Size is that of the file, in bytes.
	Size           int
	Exists, Binary bool
}

// Read takes nil for no file.
func Read(data []byte) Text {
	read := Text{Size: len(data), Exists: data != nil, Binary: text.IsBinary(data)}
	if !read.Binary {
		read.Content = strings.ReplaceAll(text.Readable(text.WithLF(text.Of(secrets.Hide(data)))), "\r\n", "\n")
	}
	return read
}

// Pieces cuts content into pieces of at most size bytes: after a line if it can, else between two characters.
func Pieces(content string, size int) (pieces []string) {
	for len(content) > size {
		end := strings.LastIndexByte(content[:size], '\n') + 1
		if end == 0 {
			for end = size; end > size-utf8.UTFMax && !utf8.RuneStart(content[end]); {
				end--
			}
		}
		pieces, content = append(pieces, content[:end]), content[end:]
	}
	return append(pieces, content)
}
