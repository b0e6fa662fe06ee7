package watcher_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/relic-sync/relic-sync/watcher"
)

func Example() {
	brain, err := os.MkdirTemp("", "brain")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(brain)
	ctx, stop := context.WithCancel(context.Background())
	defer stop()

	w := watcher.Watch(ctx, brain, watcher.Options{
		Ignored: func(path string) bool { return path == "scratch.tmp" },
	})
	for _, name := range []string{"scratch.tmp", "MEMORY.md"} {
		if err := os.WriteFile(filepath.Join(brain, name), []byte("Prefers tea.\n"), 0o600); err != nil {
			log.Panic(err)
		}
	}
	batch := <-w.Batches()
	fmt.Println(batch.Paths, batch.Rescan)
	// Output: [MEMORY.md] false
}
