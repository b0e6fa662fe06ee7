package text

import (
	"bytes"
	"strings"
)

// Same reports whether two files have one text, whatever their line endings, BOM and encoding.
// Binary files are the same only byte for byte.
func Same(a, b []byte) bool {
	if bytes.Equal(a, b) {
		return true
	}
	added, continues := cutText(a, b)
	return continues && added == ""
}

// Continues reports whether next starts with all of old, as Same compares them.
func Continues(old, next []byte) bool {
	if bytes.HasPrefix(next, old) {
		return true
	}
	_, continues := cutText(old, next)
	return continues
}

// Added returns the text by which next continues old, with the line endings that it has there.
func Added(old, next []byte) string {
	if bytes.HasPrefix(next, old) {
		// A few bytes can read as something else once more follow, such as half a BOM.
		return strings.TrimPrefix(Of(next), Of(old))
	}
	added, _ := cutText(old, next)
	return added
}

// Normalized returns the one spelling of all the files that are the Same: no BOM, no UTF-16, and LF endings.
func Normalized(data []byte) []byte {
	content, isText := readable(data)
	if !isText {
		return data
	}
	normal := make([]byte, 0, len(content))
	for line := range strings.Lines(content) {
		body, ended := cutEnding(line)
		if normal = append(normal, body...); ended {
			normal = append(normal, '\n')
		}
	}
	return normal
}

func cutText(old, next []byte) (added string, continues bool) {
	start, oldIsText := readable(old)
	added, nextIsText := readable(next)
	if !oldIsText || !nextIsText {
		return "", false
	}
	for line := range strings.Lines(start) {
		body, ended := cutEnding(line)
		if added, continues = strings.CutPrefix(added, body); continues && ended {
			added, continues = strings.CutPrefix(strings.TrimLeft(added, "\r"), "\n")
		}
		if !continues {
			return "", false
		}
	}
	return added, true
}

// readable is stricter than IsBinary: a NUL anywhere means that a CR may be data.
func readable(data []byte) (content string, isText bool) {
	if IsBinary(data) || IsDamaged(data) {
		return "", false
	}
	content = WithLF(Of(data))
	return content, !strings.Contains(content, "\x00")
}

// cutEnding also cuts the CR CR LF of a file that was converted twice.
func cutEnding(line string) (body string, ended bool) {
	if body, ended = strings.CutSuffix(line, "\n"); ended {
		body = strings.TrimRight(body, "\r")
	}
	return body, ended
}
