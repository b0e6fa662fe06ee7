package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/dev/rig"
)

// examples is how many lines of each fault are shown for a file.
const examples = 3

// faults are the lines that a file lacks, has more than once, or has though nobody wrote them.
type faults struct{ lost, doubled, torn []string }

func linesOf(text string) []string {
	return slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return line == "" })
}

// compare finds the faults of a text that should have each of the lines once, in any order.
func compare(written []string, text string) (f faults) {
	counts := map[string]int{}
	for _, line := range linesOf(text) {
		counts[line]++
	}
	for _, line := range written {
		if counts[line] == 0 {
			f.lost = append(f.lost, line)
		} else if counts[line] > 1 {
			f.doubled = append(f.doubled, line)
		}
		delete(counts, line)
	}
	f.torn = slices.Sorted(maps.Keys(counts))
	return f
}

// report prints a row for each file, and returns whether none has a fault.
func report(laptops []rig.Laptop, written map[string][]string) bool {
	texts, rejections := contents(laptops[0]), countRejections(laptops)
	var shown []string
	fmt.Print("| File | Written | Lost | Of those, in a copy | Doubled | Torn | Rejections | Copies |\n|---|---|---|---|---|---|---|---|\n")
	for _, f := range files {
		found, copies := compare(append(linesOf(f.start), written[f.path]...), texts[f.path]), copiesOf(f.path, texts)
		inCopies := len(found.lost) - len(compare(found.lost, strings.Join(copies, "\n")).lost)
		fmt.Printf("| %s | %d | %d | %d | %d | %d | %d | %d |\n",
			f.path, len(written[f.path]), len(found.lost), inCopies, len(found.doubled), len(found.torn), rejections[f.path], len(copies))
		for fault, lines := range map[string][]string{"lost": found.lost, "doubled": found.doubled, "torn": found.torn} {
			for _, line := range lines[:min(len(lines), examples)] {
				shown = append(shown, fmt.Sprintf("%s, %s: %q\n", f.path, fault, line))
			}
		}
	}
	slices.Sort(shown)
	fmt.Print("\n", strings.Join(shown, ""))
	return len(shown) == 0
}

// copiesOf returns the versions that were kept beside a file or in the archive. Their names start as its own does.
func copiesOf(name string, texts map[string]string) (copies []string) {
	for other, text := range texts {
		if other != name && strings.HasPrefix(path.Base(other), strings.TrimSuffix(path.Base(name), "md")) {
			copies = append(copies, text)
		}
	}
	return copies
}

// countRejections adds up those of all laptops, by path.
func countRejections(laptops []rig.Laptop) map[string]int {
	counts := map[string]int{}
	for _, laptop := range laptops {
		var rejections []struct{ Path string }
		rig.Check(json.Unmarshal(rig.Output(laptop.Command("rejected", "--json")), &rejections))
		for _, rejection := range rejections {
			counts[rejection.Path]++
		}
	}
	return counts
}
