package validate_test

import (
	"fmt"
	"log"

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
