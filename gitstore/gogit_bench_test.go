package gitstore

import (
	"bytes"
	"io"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/objfile"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/revlist"
	"github.com/go-git/go-git/v5/storage/memory"
	"github.com/relic-sync/relic-sync/gitstore/internal/lru"
	"github.com/relic-sync/relic-sync/gitstore/internal/pack"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/require"
)

// beside runs our code and go-git's for one job.
func beside(b *testing.B, ours, theirs func()) {
	for i, work := range []func(){ours, theirs} {
		b.Run([]string{"ours", "go-git"}[i], func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				work()
			}
		})
	}
}

// ledger is as large as MEMORY.md with 10,000 entries.
func ledger() []byte { return []byte(prose(1, 900_000)) }

func BenchmarkBesideWritePack(b *testing.B) {
	a := realLaptop(b)
	tip := a.save(largeBrain())
	items := must(a.objectsBeyond(b.Context(), a.stored, []brain.ID{tip}, nil)).items
	source, ids := memory.NewStorage(), []plumbing.Hash{}
	var objects []pack.Object
	for _, item := range items {
		ids = append(ids, must(source.SetEncodedObject(must(a.storer().EncodedObject(item.Kind, plumbing.Hash(item.ID))))))
		objects = append(objects, pack.Object{Kind: item.Kind, Data: must(a.stored.Read(item.ID, item.Kind, limitParsed))})
	}
	beside(b, func() {
		require.NoError(b, pack.WriteStream(io.Discard, len(items), func(w *pack.Writer) error {
			for i, item := range items {
				must(w.Add(item.ID, objects[i], pack.Fast))
			}
			return nil
		}))
	}, func() { must(packfile.NewEncoder(io.Discard, source, false).Encode(ids, 0)) })
}

func BenchmarkBesideReadPack(b *testing.B) {
	a := realLaptop(b)
	a.save(largeBrain())
	name := packFiles(a.path)[0]
	file := bytes.NewReader(must(os.ReadFile(name)))
	index := must(pack.DecodeIndex(must(os.ReadFile(strings.TrimSuffix(name, "pack") + "idx"))))
	reader, scanner := pack.NewReader(file, index.Find), packfile.NewScanner(file)
	beside(b, func() {
		for _, id := range index.IDs(0, 255) {
			require.NoError(b, pack.Stored{Pack: reader, Offset: must(index.Find(id))}.Stream(nil, pack.Drain))
		}
	}, func() {
		for _, id := range index.IDs(0, 255) {
			must(scanner.SeekObjectHeader(must(index.Find(id))))
			_, _, err := scanner.NextObject(io.Discard)
			require.NoError(b, err)
		}
	})
}

func BenchmarkBesideWriteLoose(b *testing.B) {
	data := ledger()
	beside(b, func() { pack.Deflate(pack.Fast, data) }, func() {
		w := objfile.NewWriter(io.Discard)
		require.NoError(b, w.WriteHeader(pack.Blob, int64(len(data))))
		must(w.Write(data))
		require.NoError(b, w.Close())
	})
}

func BenchmarkBesideMakeDelta(b *testing.B) {
	newer := ledger()
	older := newer[:len(newer)-90]
	beside(b, func() { pack.MakeDelta(newer, older, len(older)) }, func() { packfile.DiffDelta(newer, older) })
}

// BenchmarkBesideApplyDeltas builds the last of ten versions.
func BenchmarkBesideApplyDeltas(b *testing.B) {
	var file bytes.Buffer
	var deltas [][]byte
	first, w := ledger(), pack.NewWriter(&file)
	offset := must(w.Add(brain.ID{}, pack.Object{Kind: pack.Blob, Data: first}, pack.Fast))
	for last := first; len(deltas) < 9; last = last[90:] {
		deltas = append(deltas, pack.MakeDelta(last, last[90:], len(last)))
		offset = must(w.AddDelta(brain.ID{}, offset, deltas[len(deltas)-1], pack.Fast))
	}
	require.NoError(b, w.Flush())
	stored := pack.Stored{Pack: pack.NewReader(bytes.NewReader(file.Bytes()), nil), Offset: offset}
	roots := lru.New[pack.Object](1<<20, 0)
	beside(b, func() { must(stored.Read(pack.Access{Cache: pack.NewCache(0, roots), Limit: 1 << 20})) }, func() {
		built := first
		for _, delta := range deltas {
			built = must(packfile.PatchDelta(built, delta))
		}
	})
}

// BenchmarkBesideWalks relates the last two of 3,000 commits, and lists what the last one brings.
func BenchmarkBesideWalks(b *testing.B) {
	a := realLaptop(b)
	for n := range 3000 {
		a.save(texts{"a": strconv.Itoa(n)})
		require.NoError(b, a.Pack(b.Context()))
	}
	old := a.head()
	other, tip := must(stageCommit(a.Repo, texts{"b": "1"}, old)), must(stageCommit(a.Repo, texts{"c": "1"}, old))
	require.NoError(b, a.Flush(other, tip))
	commit := func(id brain.ID) *object.Commit { return must(object.GetCommit(a.storer(), plumbing.Hash(id))) }
	b.Run("bases", func(b *testing.B) {
		beside(b, func() { must(a.Compare(tip, other)) }, func() { must(commit(tip).MergeBase(commit(other))) })
	})
	b.Run("objects", func(b *testing.B) {
		beside(b, func() { must(a.objectsBeyond(b.Context(), a.stored, []brain.ID{tip}, []brain.ID{old})) },
			func() {
				must(revlist.Objects(a.storer(), []plumbing.Hash{plumbing.Hash(tip)}, []plumbing.Hash{plumbing.Hash(old)}))
			})
	})
}
