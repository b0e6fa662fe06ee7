package gitstore

import (
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/stretchr/testify/require"
)

var largeBrain = sync.OnceValue(func() texts { return manyTexts(1, 10_000, 7000) })

func durableLaptop(b *testing.B) laptop {
	return initLaptop(b, disk.OS, filepath.Join(b.TempDir(), "repo.git"))
}

func BenchmarkImport(b *testing.B) {
	files := largeBrain()
	for b.Loop() {
		durableLaptop(b).save(files)
	}
}

func BenchmarkJoin(b *testing.B) {
	a, hub := realLaptop(b), filepath.Join(b.TempDir(), "hub.git")
	a.save(largeBrain())
	a.publish(hub)
	for b.Loop() {
		durableLaptop(b).fetch(hub)
	}
}

func BenchmarkReadBlob(b *testing.B) {
	a := realLaptop(b)
	changes := must(a.Diff(brain.ID{}, a.treeOf(a.save(largeBrain()))))
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for n := 0; pb.Next(); n++ {
			must(a.ReadBlob(changes[n%len(changes)].New.ID))
		}
	})
}

func BenchmarkCommit(b *testing.B) {
	a := durableLaptop(b)
	a.save(manyTexts(1, 1000, 100))
	for n := 0; b.Loop(); n++ {
		a.save(texts{"MEMORY.md": strconv.Itoa(n)})
	}
}

// BenchmarkRelay is a commit, a push and another laptop's fetch.
func BenchmarkRelay(b *testing.B) {
	for name, system := range map[string]disk.System{"disk": disk.OS, "memory": newDisk()} {
		b.Run(name, func(b *testing.B) {
			root := b.TempDir()
			a, other, hub := initLaptop(b, system, root+"/a"), initLaptop(b, system, root+"/b"), root+"/hub"
			a.save(manyTexts(1, 20, 100))
			remote := a.publish(hub)
			b.ReportAllocs()
			for n := 0; b.Loop(); n++ {
				require.NoError(b, remote.Push(b.Context(), a.save(texts{"MEMORY.md": prose(uint64(n), 2000)}), nil))
				other.fetch(hub)
			}
		})
	}
}

// BenchmarkColdCompare opens a repository and compares its last two commits.
func BenchmarkColdCompare(b *testing.B) {
	for _, commits := range []int{10, 3000} {
		b.Run(strconv.Itoa(commits), func(b *testing.B) {
			a := realLaptop(b)
			a.grow(commits, func() { require.NoError(b, a.Pack(b.Context())) })
			old, tip := a.head(), a.save(texts{"a": "1"})
			for b.Loop() {
				repo := must(Open(disk.OS, a.path))
				must(repo.Compare(old, tip))
				repo.Close()
			}
		})
	}
}
