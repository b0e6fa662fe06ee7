// Command liverun runs four real services under writers that append, think, stream and overwrite in place,
// and fails if a line is lost, doubled or torn. From the project's root: go run ./internal/dev/liverun
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/relic-sync/relic-sync/internal/dev/rig"
)

var (
	gap      = flag.Duration("gap", 100*time.Millisecond, "how long a write stays before another may overwrite it")
	duration = flag.Duration("duration", 2*time.Minute, "how long the writers write")
	seed     = flag.Uint64("seed", 1, "decides the writers' lines and pauses, though not how they interleave")
	binary   = flag.String("binary", "", "the relic-sync to run (default: build this checkout)")
	remotes  = flag.Int("remotes", 1, "path remotes that all laptops share: 1 or 2")
	keep     = flag.Bool("keep", false, "keep the folder with the brains, histories and logs")
)

func main() {
	flag.Parse()
	if err := rig.Try(run); err != nil {
		fmt.Fprintln(os.Stderr, "liverun:", err)
		os.Exit(1)
	}
}

func run() {
	if *remotes < 1 || *remotes > 2 {
		rig.Check(errors.New("-remotes is 1 or 2"))
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	lab := &rig.Lab{Root: rig.Must(os.MkdirTemp("", "relic-liverun-")), Binary: *binary}
	if *keep {
		fmt.Println("Keeping", lab.Root)
	} else {
		defer os.RemoveAll(lab.Root)
	}
	defer lab.StopAll()
	if lab.Binary == "" {
		lab.Binary = rig.Build(lab.Root)
	}
	laptops := setUp(lab)
	fmt.Printf("Writing for %s with seed %d.\n\n", *duration, *seed)
	written := write(ctx, laptops)
	agreed := awaitAgreement(ctx, laptops)
	lab.StopAll()
	sound := report(laptops, written)
	if !agreed {
		rig.Check(errors.New("the four folders did not come to rest equal; the table is of the first"))
	}
	if !sound {
		rig.Check(errors.New("the four folders are equal, but lines were lost, doubled or torn"))
	}
	fmt.Println("The four folders are equal, and every line is there once.")
}

// setUp gives four laptops one brain, and starts their services.
func setUp(lab *rig.Lab) []rig.Laptop {
	laptops := []rig.Laptop{lab.Laptop("a"), lab.Laptop("b"), lab.Laptop("c"), lab.Laptop("d")}
	rig.Write(filepath.Join(laptops[0].Brain, "SOUL.md"), soul)
	for _, f := range files {
		rig.Write(filepath.Join(laptops[0].Brain, f.path), f.start)
	}
	for _, laptop := range laptops {
		rig.Output(laptop.Command("init", "--remote", lab.Path("hub.git")))
		if *remotes == 2 {
			rig.Output(laptop.Command("remote", "add", "second", lab.Path("second.git")))
		}
		config := rig.Must(laptop.Store().Config())
		config.Notifications = false
		rig.Check(laptop.Store().SaveConfig(config))
		laptop.Serve()
	}
	return laptops
}
