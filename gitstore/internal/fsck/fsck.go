// Package fsck knows the contents for which git's checks on a host refuse a whole push. It follows fsck_blob of git's fsck.c.
package fsck

import (
	"bytes"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/go-git/gcfg"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// longestAttributes is one less than git's ATTR_MAX_LINE_LENGTH.
const longestAttributes = 2047

// Checks reports whether a host reads the file at all. The names with a tilde are Windows' short ones.
func Checks(name string) bool { return checkOf(name) != nil }

// Fault says what is wrong with the file, or "" if nothing is known to be.
func Fault(name string, data []byte) string {
	if check := checkOf(name); check != nil {
		return check(data)
	}
	return ""
}

func checkOf(name string) func([]byte) string {
	switch brain.FoldName(path.Base(name)) {
	case ".gitmodules", "gitmod~1":
		return modulesFault
	case ".gitattributes", "gitatt~1":
		return attributesFault
	}
	return nil
}

func attributesFault(data []byte) string {
	data, _, _ = bytes.Cut(data, []byte{0})
	for line := range bytes.SplitSeq(data, []byte("\n")) {
		if len(line) > longestAttributes {
			return "a line of 2048 bytes or more"
		}
	}
	return ""
}

// modulesFault judges what comes before a syntax error, as git does, which lets the error itself pass.
func modulesFault(data []byte) (fault string) {
	_ = gcfg.ReadWithCallback(bytes.NewReader(text.TrimBOM(data)), func(section, name, key, value string, _ bool) error {
		switch key = strings.ToLower(key); {
		case !strings.EqualFold(section, "submodule") || key == "":
		case slices.Contains(strings.FieldsFunc(name, isSeparator), ".."):
			fault = "a submodule's name with .. in it"
		case key == "url" && isBadURL(value), key == "path" && strings.HasPrefix(value, "-"), key == "update" && strings.HasPrefix(value, "!"):
			fault = "an unsafe submodule " + key
		}
		return nil
	})
	return fault
}

func isSeparator(r rune) bool { return r == '/' || r == '\\' }

func isBadURL(address string) bool {
	hasNewline := strings.Contains(address, "\n") || strings.Contains(strings.ToLower(address), "%0a")
	rest, climbs := strings.ReplaceAll(address, `\`, "/"), false
	isRelative := strings.HasPrefix(rest, "./") || strings.HasPrefix(rest, "../")
	for strings.HasPrefix(rest, "./") || strings.HasPrefix(rest, "../") {
		climbs = climbs || rest[1] == '.'
		_, rest, _ = strings.Cut(rest, "/")
	}
	switch scheme, after, _ := strings.Cut(address, ":"); {
	case isRelative || scheme == "git":
		return hasNewline || climbs && strings.IndexAny(rest, ":/") == 0
	case slices.Contains([]string{"http", "https", "ftp", "ftps"}, scheme) && strings.IndexAny(after, ":/") == 0:
		if inner, isWrapped := strings.CutPrefix(after, ":"); isWrapped {
			address = inner
		}
		parsed, err := url.Parse(address)
		return hasNewline || err != nil || parsed.Host == ""
	}
	return strings.HasPrefix(address, "-")
}
