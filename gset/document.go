package gset

import (
	"path"
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/gitignore"
	"github.com/relic-sync/relic-sync/internal/model/jsondoc"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// mergeDocument merges a freely edited file by line. After a clash, data has the second side's part of it.
func mergeDocument(name string, v versions) (data []byte, clash bool) {
	if v.isBinary() {
		return v.sides[second], true
	}
	how, read := strict, readPlain
	// Two patterns that are added to a .gitignore at one place must both stay, as two paragraphs do.
	if brain.IsMarkdown(name) || path.Base(name) == gitignore.Name {
		how, read = prose, readProse
	}
	if brain.IsMarkdown(name) {
		v, clash = v.spelledAlike()
	}
	base, sides := read(v.base), [2]lines{read(v.sides[first]), read(v.sides[second])}
	base.keyDateStamps(sides)
	if v.base == nil {
		base = sharedLines(sides[first], sides[second])
	}
	merge := mergeLines(base, sides, how)
	w := writer{format: merge.format()}
	merge.writeTo(&w)
	data = w.bytes()
	if brain.IsJSON(name) && !isValidJSON(data) && isValidJSON(v.sides[second]) {
		return v.sides[second], true
	}
	return data, clash || merge.clash
}

func isValidJSON(data []byte) bool {
	_, err := jsondoc.Parse(data)
	return err == nil
}

// filledSide lets an unfilled template give way to the other side, where the two have no base.
func filledSide(v versions, rule profile.Rule, template markdown.Template) ([]byte, bool) {
	if v.base == nil {
		for _, side := range bothSides {
			if markdown.Parse(v.sides[side]).Unfilled(template, rule) {
				return v.sides[other(side)], true
			}
		}
	}
	return nil, false
}

// withoutPrompts keeps what is left of the template in a half-filled file out of the other, where the two have no base.
func withoutPrompts(v versions, template markdown.Template) versions {
	if v.base != nil || len(template) == 0 {
		return v
	}
	sides := v.sides
	for _, side := range bothSides {
		v.sides[side] = markdown.Parse(sides[side]).WithoutPrompts(template, markdown.Gists(sides[other(side)]))
	}
	return v
}

// readCore returns each core field of one version.
func readCore(data []byte, fields []profile.CoreField, template markdown.Template) map[profile.CoreField]markdown.Core {
	values := map[profile.CoreField]markdown.Core{}
	for _, core := range markdown.Parse(data).CoreFields(fields, template) {
		values[core.Field] = core
	}
	return values
}

// coreChanges says what the sides did to the core fields of an identity file.
type coreChanges struct {
	// set marks a side that filled or replaced a field, rather than added to it.
	set [2]bool
	// disagree is set if the sides gave one field different values.
	disagree bool
}

func compareCores(v versions, fields []profile.CoreField, template markdown.Template) coreChanges {
	v = v.withOneFormatting()
	base := readCore(v.base, fields, template)
	a, b := readCore(v.sides[first], fields, template), readCore(v.sides[second], fields, template)
	var changes coreChanges
	for _, field := range fields {
		sets := func(core, rival markdown.Core) bool {
			old := base[field].Values
			return len(core.Values) > 0 && !rival.Outranks(core) && (len(old) == 0 || !holdsAll(core.Values, old))
		}
		setA, setB := sets(a[field], b[field]), sets(b[field], a[field])
		changes.set = [2]bool{changes.set[first] || setA, changes.set[second] || setB}
		changes.disagree = changes.disagree || setA && setB && !holdsAll(a[field].Values, b[field].Values) && !holdsAll(b[field].Values, a[field].Values)
	}
	return changes
}

// holdsAll takes lists without repeats.
func holdsAll(values, wanted []string) bool {
	return text.OnlyAdds(slices.Sorted(slices.Values(wanted)), slices.Sorted(slices.Values(values)))
}

// winner is the side that keeps the path after a clash: the later, unless only the earlier one set a core field.
// A clash elsewhere in the file must not take back the agent's name.
func (c coreChanges) winner() int { return choose(c.set[first] && !c.set[second], first, second) }

func mergeIdentity(row profile.Row, name string, v versions, template markdown.Template) outcome {
	cores := compareCores(v, row.Core, template)
	if data, clash := mergeDocument(name, v); !clash && !cores.disagree {
		return outcome{data: data}
	}
	return v.keepBoth(cores.winner())
}
