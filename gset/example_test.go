package gset_test

import (
	"fmt"
	"log"

	"github.com/relic-sync/relic-sync/gset"
)

// Two laptops each add an entry and count it.
func Example() {
	base := "Entries: 1\n\n- Drinks green tea\n"
	earlier := "Entries: 2\n\n- Drinks green tea\n- Hates voicemail\n"
	later := "Entries: 2\n\n- Drinks green tea\n- Walks the dog at dusk\n"

	files, err := gset.Merge("relic", "MEMORY.md", []byte(base), []byte(earlier), []byte(later))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(files["MEMORY.md"]))
	// Output:
	// Entries: 3
	//
	// - Drinks green tea
	// - Hates voicemail
	// - Walks the dog at dusk
}
