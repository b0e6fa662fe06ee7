package gset

import (
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/profile"
)

// sizeLimit is a variable so that tests can lower it.
var sizeLimit = brain.MaxFileSize

// mergeFile merges a file that both sides changed and still have. Where that is more than a brain can hold, both stay whole.
func mergeFile(row profile.Row, name string, v versions, around surroundings) outcome {
	result := mergeByRule(row, name, v, around)
	switch {
	case len(result.data) <= sizeLimit:
		return result
	case row.Rule == profile.Identity:
		return v.keepBoth(compareCores(v, row.Core, around.template).winner())
	}
	return v.keepBoth(choose(row.Rule.KeepsCopies(), first, second))
}

func mergeByRule(row profile.Row, name string, v versions, around surroundings) outcome {
	if data, ok := v.shortcut(row, around.template); ok {
		return outcome{data: data}
	}
	if v.isStore(row) {
		return outcome{data: mergeStore(v)}
	}
	if row.Rule == profile.Ledger || row.Rule == profile.Identity {
		v = withoutPrompts(v, around.template)
	}
	switch row.Rule {
	case profile.State, profile.Records:
		return mergeJSON(row.Fields, v)
	case profile.Ledger:
		if v.isDamaged() {
			return v.keepBoth(second)
		}
		if longer, ok := v.longerLedger(around.archived); ok {
			return outcome{data: longer}
		}
		alike, clash := v.spelledAlike()
		return outcome{data: mergeLedger(alike, around.archived), clash: clash, loser: first}
	case profile.Log, profile.Journal, profile.Archive, profile.Sealed:
		if longer, ok := v.longer(); ok {
			return outcome{data: longer}
		}
		if isLineLog(row, name, v) {
			return mergeLineLog(row, v)
		}
		return mergeArchive(v, row.Rule == profile.Archive && !around.baseIsKept && !brain.IsJSON(name) && !v.isBinary())
	case profile.Identity:
		return mergeIdentity(row, name, v, around.template)
	default:
		if data, clash := mergeDocument(name, v); !clash {
			return outcome{data: data}
		}
		return v.keepBoth(second)
	}
}

// shortcut handles the cases in which one side's bytes are the merge.
func (v versions) shortcut(row profile.Row, template markdown.Template) ([]byte, bool) {
	// Two sides that both counted from 10 to 11 are equal, yet their merge says 12.
	counts := row.Rule == profile.State && !same(v.base, v.sides[first]) && !same(v.base, v.sides[second])
	if data, ok := v.oneSided(); ok && !counts {
		return data, true
	}
	if data, ok := v.sameText(row); ok {
		return data, true
	}
	switch row.Rule {
	case profile.Ledger, profile.Identity:
		return filledSide(v, row.Rule, template)
	case profile.Version:
		return higherVersion(v)
	default:
		return nil, false
	}
}

// mergeLineLog allows for a journal's front matter being edited, and for a formatter.
func mergeLineLog(row profile.Row, v versions) outcome {
	clash := false
	if onlyAppended := v.base != nil && v.extends(first) && v.extends(second); row.Rule == profile.Journal && !onlyAppended {
		v, clash = v.spelledAlike()
	}
	return outcome{data: mergeLog(v, row.Distinct), clash: clash, loser: first}
}
