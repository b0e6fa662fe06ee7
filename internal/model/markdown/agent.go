package markdown

import (
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/profile"
)

// HasName reports whether one of a brain's identity files names the agent. read returns nil for a missing file.
func HasName(rules *profile.Rules, read func(path string) []byte) bool {
	return slices.ContainsFunc(rules.Paths(profile.Identity), func(path string) bool {
		return slices.Contains(rules.Row(path).Core, profile.Name) &&
			len(Parse(read(path)).CoreFields([]profile.CoreField{profile.Name}, ParseTemplate(read(TemplatePath(path))))) > 0
	})
}
