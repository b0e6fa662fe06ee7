package gitstore

import (
	"context"
	"fmt"
	"slices"

	"github.com/relic-sync/relic-sync/gitstore/internal/odb"
	"github.com/relic-sync/relic-sync/gitstore/internal/pack"
	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// Blobs of these sizes are kept in memory. Smaller ones are quick to read again, and odb keeps larger ones for a while.
const minKeptBlob, maxKeptBlob = 32 << 10, pack.Large

// ReadBlob checks the bytes against id, and refuses a blob over brain.MaxFileSize. The caller must not modify them.
func (r *Repo) ReadBlob(id brain.ID) ([]byte, error) {
	if id.IsZero() {
		return nil, nil
	}
	if data, found := r.blobs.Get(id); found {
		return data, nil
	}
	staged := r.stage.Has(id)
	data, err := r.objects.Read(id, pack.Blob, brain.MaxFileSize)
	if err != nil {
		return nil, damaged(err)
	}
	if !staged {
		r.keepBlob(id, data)
	}
	return slices.Clip(data), nil
}

func (r *Repo) keepBlob(id brain.ID, data []byte) {
	if len(data) >= minKeptBlob && len(data) <= maxKeptBlob {
		r.blobs.Put(id, slices.Clip(data), cap(data))
	}
}

// BlobSize returns the size of a blob without reading it; 0 for the zero ID.
func (r *Repo) BlobSize(id brain.ID) (int64, error) {
	if id.IsZero() {
		return 0, nil
	}
	size, err := r.objects.Size(id)
	return size, damaged(err)
}

// PutBlob stages a file's contents, which the caller must not modify afterwards.
func (r *Repo) PutBlob(data []byte) (brain.ID, error) {
	if data == nil {
		data = []byte{}
	}
	return r.put(pack.Blob, data)
}

func (r *Repo) put(kind pack.Kind, data []byte) (brain.ID, error) {
	id, err := r.stage.Put(pack.Object{Kind: kind, Data: data})
	if err != nil {
		return brain.ID{}, fmt.Errorf("cannot write to the repository %s: %w", r.path, err)
	}
	return id, nil
}

// Flush durably stores the staged objects that these commits reach, and forgets the rest, as Discard does.
// If it fails, it forgets them all.
func (r *Repo) Flush(commits ...brain.ID) error {
	defer r.Discard()
	list, err := r.stagedItems(commits)
	if err != nil || len(list.items) == 0 {
		return damaged(err)
	}
	err = r.withPrepared(commits, func(values []string) error { return r.stage.Store(list.items, list.replaced, values...) })
	if err != nil {
		return fmt.Errorf("cannot write to the repository %s: %w", r.path, err)
	}
	for _, item := range list.items {
		if item.Kind == pack.Blob {
			r.keepBlob(item.ID, r.stage.InMemory(item.ID))
		}
	}
	return nil
}

// stagedItems lists the staged objects that tips reach, and checks that whatever else those newly refer to is stored.
func (r *Repo) stagedItems(tips []brain.ID) (objectList, error) {
	walk := newObjectWalk(context.Background(), r.objects)
	walk.folder = r.folder // staged trees are clean, so their cached views leave nothing out
	var borrowed []odb.Item
	walk.wanted = func(item odb.Item) bool {
		staged := r.stage.Has(item.ID)
		if !staged {
			borrowed = append(borrowed, item)
		}
		return staged
	}
	var commits []*graphNode
	graph, listed := r.newGraph(context.Background(), r.objects), map[brain.ID]bool{{}: true}
	for todo := slices.Clone(tips); len(todo) > 0; todo = todo[1:] {
		if id := todo[0]; !listed[id] {
			listed[id] = true
			node, err := graph.load(id)
			if err != nil {
				return objectList{}, err
			}
			if r.stage.Has(id) {
				commits, todo = append(commits, node), append(todo, node.parents...)
			}
		}
	}
	slices.Reverse(commits)
	if err := walk.addCommits(graph, commits); err != nil {
		return objectList{}, err
	}
	return objectList{walk.items, walk.replaced}, r.stored.Present(borrowed)
}

// Discard forgets the staged objects.
func (r *Repo) Discard() {
	r.stage.Discard()
	r.forgetLately() // afterwards, so that no reader puts a staged object into the new one
}
