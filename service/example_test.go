package service_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/relic-sync/relic-sync/service"
)

// stopWhenWatching ends the example as soon as the service says that it is up.
type stopWhenWatching context.CancelFunc

func (stop stopWhenWatching) Write(line []byte) (int, error) {
	if strings.Contains(string(line), "watching") {
		stop()
	}
	return len(line), nil
}

func ExampleRun() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	err = service.Run(ctx, service.Options{
		Brain: filepath.Join(dir, "brain"), Home: filepath.Join(dir, "state"), Output: stopWhenWatching(stop),
	})

	memory, _ := os.ReadFile(filepath.Join(dir, "brain", "MEMORY.md"))
	title, _, _ := strings.Cut(string(memory), "\n")
	histories, _ := filepath.Glob(filepath.Join(dir, "state", "*", "*", "history.git"))
	fmt.Println(title, len(histories), err)
	// Output: # Memory 1 <nil>
}
