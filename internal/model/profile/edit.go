package profile

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// Include returns the line of the ignore list that makes what pattern matches sync.
func Include(pattern string) string { return includeMark + pattern }

// outdatedComment is what format 1 first said above the ignore list.
const outdatedComment = "# A file that is already in history is never hidden.\n"

// Edit returns rules.toml with another profile, unless that is "", and with these lines at the end of its ignore list,
// where they replace any of the same pattern. The rest stays as it is, the owner's comments included.
func Edit(data []byte, profile string, patterns []string) ([]byte, error) {
	s, err := readToEdit(data)
	if err != nil {
		return nil, err
	}
	if profile != "" && profile != s.Profile {
		data = setKey(data, "profile", "profile = "+quote(profile))
	}
	list := slices.Clone(s.Ignore)
	for _, pattern := range patterns {
		bare := strings.TrimPrefix(pattern, includeMark)
		list = append(slices.DeleteFunc(list, func(old string) bool { return strings.TrimPrefix(old, includeMark) == bare }), pattern)
	}
	if !slices.Equal(list, s.Ignore) {
		data = setKey(bytes.Replace(data, []byte(outdatedComment), nil, 1), "ignore", ignoreList(list))
	}
	_, err = Parse(data)
	return data, err
}

// readToEdit refuses rules that are not wholly understood, since an edit could lose a part of them.
func readToEdit(data []byte) (settings, error) {
	s, faults := read(data)
	if len(faults) > 0 {
		return s, fmt.Errorf("%w\nUpgrade relic-sync if a newer one wrote that, or mend it with: relic-sync rules edit", errors.Join(faults...))
	}
	return s, nil
}

// setKey puts line in the place of a top-level key and its value, or else at the start.
func setKey(data []byte, key, line string) []byte {
	data = text.TrimBOM(data)
	var parser unstable.Parser
	for parser.Reset(data); parser.NextExpression() && parser.Expression().Kind == unstable.KeyValue; {
		if keys := parser.Expression().Key(); keys.Next() && strings.EqualFold(string(keys.Node().Data), key) {
			at := parser.Expression().Raw
			return slices.Concat(data[:at.Offset], []byte(line), data[at.Offset+at.Length:])
		}
	}
	return slices.Concat([]byte(line+"\n"), data)
}
