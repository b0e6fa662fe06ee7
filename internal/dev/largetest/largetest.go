// Package largetest makes large ledgers, and measures what work on them allocates.
package largetest

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
)

// Ledger has this many entries of about 60 bytes, under the headings "Part 0" to "Part 3". It is always the same.
func Ledger(entries int) string {
	random := rand.New(rand.NewPCG(1, 1))
	var out strings.Builder
	fmt.Fprintf(&out, "# Memory\n\n*Entries: %d*\n", entries)
	for n := range entries {
		if perPart := (entries + 3) / 4; n%perPart == 0 {
			fmt.Fprintf(&out, "\n## Part %d\n\n", n/perPart)
		}
		fmt.Fprintf(&out, "- Saw %x on day %d [Bot] | Importance: low\n", random.Uint64(), n)
	}
	return out.String()
}

// Inserted returns such a ledger with one more entry under a heading, and its count brought up to date.
func Inserted(ledger string, part int, text string) string {
	heading, count := fmt.Sprintf("## Part %d\n\n", part), strings.Count(ledger, "\n- ")
	ledger = strings.Replace(ledger, fmt.Sprintf("*Entries: %d*", count), fmt.Sprintf("*Entries: %d*", count+1), 1)
	return strings.Replace(ledger, heading, heading+"- "+text+" [Bot] | Importance: low\n", 1)
}

// Allocated returns the bytes that work allocates for each byte of file. No other test may run meanwhile.
func Allocated(file string, work func()) float64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc-before.TotalAlloc) / float64(len(file))
}
