package validate_test

import (
	"fmt"
	"log"

	"github.com/relic-sync/relic-sync/gset"
	"github.com/relic-sync/relic-sync/validate"
)

// An agent meant to append a memory, and overwrote the file instead.
func Example() {
	old := []byte("# Memory\n\n- Takes coffee black [Desk] | Importance: low\n")
	next := []byte("- Keeps bees [Desk] | Importance: high\nThat is all.\n")

	verdict, result, err := validate.Check("relic", "MEMORY.md", old, next)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("rejected:", verdict.Reason)
	fmt.Println("not kept:", verdict.NotKept)
	fmt.Print(string(result))
	// Output:
	// rejected: it was overwritten: none of the old lines is left
	// not kept: [That is all.]
	// # Memory
	//
	// - Takes coffee black [Desk] | Importance: low
	// - Keeps bees [Desk] | Importance: high
}

// One change moves a note to the archive, which is legal, and deletes the agent's soul, which is not.
func ExampleJudge() {
	rules, err := gset.NamedRules("relic")
	if err != nil {
		log.Fatal(err)
	}
	blobs := &gset.MemoryBlobs{}
	file := func(content string) gset.File {
		id, _ := blobs.PutBlob([]byte(content)) // Memory does not fail.
		return gset.File{ID: id}
	}
	note, soul := file("Call the boatyard.\n"), file("Name: Finch\n")
	before := gset.MapTree{"INBOX/note.md": note, "SOUL.md": soul}
	changes := []gset.Change{{Path: "ARCHIVE/note.md", New: note}, {Path: "INBOX/note.md", Old: note}, {Path: "SOUL.md", Old: soul}}

	verdicts, err := validate.Judge(rules, blobs, before, changes, nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, verdict := range verdicts {
		fmt.Printf("%s: rejected=%t moved=%q\n", verdict.Path, verdict.Rejected, verdict.MovedTo)
	}
	// Output:
	// ARCHIVE/note.md: rejected=false moved=""
	// INBOX/note.md: rejected=false moved="ARCHIVE/note.md"
	// SOUL.md: rejected=true moved=""
}
