package gset

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/text"
)

var versionPattern = regexp.MustCompile(`^[vV]?(\d+(?:\.\d+)*)(?:-([0-9A-Za-z.-]+))?(?:\+[0-9A-Za-z.-]+)?$`)

// higherVersion picks the side with the higher version number, if both hold one.
func higherVersion(v versions) ([]byte, bool) {
	var numbers, preRelease [2]string
	for _, side := range bothSides {
		parts := versionPattern.FindStringSubmatch(strings.TrimSpace(text.Of(v.sides[side])))
		if parts == nil {
			return nil, false
		}
		numbers[side], preRelease[side] = parts[1], parts[2]
	}
	byPreRelease := compareDotted(preRelease[first], preRelease[second])
	if preRelease[first] == "" || preRelease[second] == "" {
		byPreRelease = cmp.Compare(len(preRelease[second]), len(preRelease[first]))
	}
	firstIsHigher := cmp.Or(compareDotted(numbers[first], numbers[second]), byPreRelease) > 0
	return v.sides[choose(firstIsHigher, first, second)], true
}

func compareDotted(a, b string) int {
	return slices.CompareFunc(strings.Split(a, "."), strings.Split(b, "."), func(a, b string) int {
		if strings.Trim(a+b, "0123456789") != "" {
			return strings.Compare(a, b)
		}
		a, b = strings.TrimLeft(a, "0"), strings.TrimLeft(b, "0")
		return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b))
	})
}
