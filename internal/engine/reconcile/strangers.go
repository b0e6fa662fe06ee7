package reconcile

import (
	"path"
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// AreStrangers reports whether a folder with these files is filled, and has no file and no core field in common with
// another brain. A name alone makes no common file, since every project has a MEMORY.md: a line of its text must be in both.
func AreStrangers(rules *profile.Rules, files []string, ours, theirs Reader) (bool, error) {
	filled := false
	for _, name := range files {
		if profile.IsBoilerplate(path.Base(name)) {
			continue
		}
		our, err := ours(name)
		if err != nil {
			return false, err
		}
		their, err := theirs(name)
		if err != nil {
			return false, err
		}
		template, err := ours(markdown.TemplatePath(name))
		if err != nil {
			return false, err
		}
		if doc := markdown.Parse(our); !doc.Unfilled(markdown.ParseTemplate(template, our), rules.Row(name).Rule) {
			if text.Same(our, their) || sharesText(rules.Row(name), doc, markdown.Parse(their)) {
				return false, nil
			}
			filled = true
		}
	}
	return filled, nil
}

func sharesText(row profile.Row, ours, theirs *markdown.Document) bool {
	agrees := func(core markdown.Core) bool { return len(theirs.Missing(core, nil)) == 0 }
	body := slices.DeleteFunc(slices.Clone(ours.Lines), func(line markdown.Line) bool {
		return line.Key == "" || line.Bookkeeping != markdown.None ||
			slices.Contains([]markdown.Kind{markdown.Heading, markdown.Break, markdown.FrontMatter, markdown.Fence}, line.Kind)
	})
	return len(markdown.Missing(theirs.Lines, body)) < len(body) || slices.ContainsFunc(ours.CoreFields(row.Core, nil), agrees)
}
