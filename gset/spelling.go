package gset

import "github.com/relic-sync/relic-sync/internal/model/markdown"

// spelledAlike returns the versions of a Markdown file with one front matter and one formatting, so that a merge by line
// sees only real changes.
func (v versions) spelledAlike() (_ versions, clash bool) {
	v, clash = v.withOneFrontMatter()
	return v.withOneFormatting(), clash
}

// withOneFormatting formats a passage as the side that reformatted it has it; if both did, as the first.
func (v versions) withOneFormatting() versions {
	if v.base != nil {
		if base := markdown.Respell(v.base, v.sides[second]); !same(base, v.base) {
			v.base, v.sides[first] = base, markdown.RespellOnly(v.sides[first], v.sides[second], v.base)
		}
		v.base = markdown.Respell(v.base, v.sides[first])
	}
	v.sides[second] = markdown.Respell(v.sides[second], v.sides[first])
	return v
}
