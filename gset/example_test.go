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

// Two laptops that have never met each bring a session log of the same name.
func ExampleMergeTrees() {
	rules, err := gset.NamedRules("relic")
	if err != nil {
		log.Fatal(err)
	}
	const path = "SESSIONS/monday.md"
	blobs := &gset.MemoryBlobs{}
	side := func(content string) gset.Side {
		id, _ := blobs.PutBlob([]byte(content)) // Memory does not fail.
		file := gset.File{ID: id}
		return gset.Side{Tree: gset.MapTree{path: file}, Changes: []gset.Change{{Path: path, New: file}}}
	}

	edits, err := gset.MergeTrees(rules, blobs, side("# Monday\nFixed the gate.\n"), side("# Monday\nFed the bees.\n"))
	if err != nil {
		log.Fatal(err)
	}
	merged, _ := blobs.ReadBlob(edits[path].ID)
	fmt.Print(string(merged))
	// Output:
	// # Monday
	// Fixed the gate.
	// Fed the bees.
}

// An agent read a file, and wrote it back after a sync had added a line.
func ExampleRebase() {
	rules, err := gset.ParseRules([]byte(`profile = "relic"`))
	if err != nil {
		log.Fatal(err)
	}
	const path = "PROJECTS/boat.md"
	seen := "- Sand\n- Paint\n"
	current := "- Scrape\n- Sand\n- Paint\n"
	written := "- Sand\n- Varnish\n"

	result, clash := gset.Rebase(rules.Row(path), path, []byte(seen), []byte(current), []byte(written))
	fmt.Printf("%sclash: %t\n", result, clash)
	// Output:
	// - Scrape
	// - Sand
	// - Varnish
	// clash: false
}
