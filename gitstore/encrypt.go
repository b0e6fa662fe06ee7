package gitstore

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"sync"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/relic-sync/relic-sync/internal/platform/fault"
)

// sealedPartSize bounds memory, and keeps each file far below the limits of hosts.
const sealedPartSize = 8 << 20

// encryptedLink sends real history as encrypted packs, in the outer commits of an ordinary branch.
//
// Its only state is a copy of that branch, in a repository of its own. The copy is a cache: what it holds is
// authenticated when read, and if it is behind, lost or damaged, the next fetch mends it.
type encryptedLink struct {
	local    *Repo
	carrier  link
	key      sealKey
	dir      string // of the copy, within local
	partSize int

	mutex sync.Mutex // Close may come from another goroutine
	copy  *Repo      // opened on first use

	head, tip brain.ID // the last outer commit that was authenticated, and the real tip there
}

func newEncryptedLink(local *Repo, config RemoteConfig, carrier link) (link, error) {
	key, err := newSealKey(config.Key, config.Branch)
	if err != nil {
		return nil, fmt.Errorf("cannot use the key file of the remote %s: %w", config.Name, err)
	}
	return &encryptedLink{local: local, carrier: carrier, key: key, dir: path.Join("encrypted", config.Name), partSize: sealedPartSize}, nil
}

func (l *encryptedLink) fetch(ctx context.Context, local *Repo, complete []brain.ID, progress brain.Progress) (brain.ID, error) {
	tip, err := l.fetchOnce(ctx, local, complete, progress)
	if errors.Is(err, ErrDamaged) {
		if err := l.dropCopy(); err != nil {
			return brain.ID{}, err
		}
		tip, err = l.fetchOnce(ctx, local, complete, progress)
	}
	// An interrupted fetch can leave a pack's tip without the files that later packs hold deltas on.
	if errors.Is(err, errUnusablePack) && complete != nil {
		return l.fetchOnce(ctx, local, nil, progress)
	}
	return tip, err
}

func (l *encryptedLink) fetchOnce(ctx context.Context, local *Repo, complete []brain.ID, progress brain.Progress) (brain.ID, error) {
	chain, head, err := l.openChain()
	if err != nil {
		return brain.ID{}, err
	}
	if head, err = l.updateCopy(ctx, chain.repo, head, progress); err != nil {
		return brain.ID{}, err
	}
	known := func(tip brain.ID) bool { return isFetched(local, tip, complete) }
	if head == l.head && known(l.tip) {
		return l.tip, nil
	}
	tip, packs, err := chain.unreadPacks(ctx, head, known)
	if err == nil && len(packs) > 0 {
		err = readSealed(ctx, local, chain, packs, progress)
	}
	if err != nil {
		return brain.ID{}, err
	}
	l.head, l.tip = head, tip
	return tip, nil
}

func (l *encryptedLink) updateCopy(ctx context.Context, repo *Repo, old brain.ID, progress brain.Progress) (head brain.ID, err error) {
	// An interrupted fetch can leave the head without its history; then ask for everything.
	for _, complete := range [][]brain.ID{nonZero(old), nil} {
		if head, err = l.carrier.fetch(ctx, repo, complete, progress); err != nil || head == old {
			return head, err
		}
		if !head.IsZero() {
			err = repo.checkComplete(ctx, head, nonZero(old))
		}
		if err == nil {
			return head, repo.SetRef(Branch, old, head)
		}
	}
	return brain.ID{}, err
}

func readSealed(ctx context.Context, local *Repo, chain chain, packs []sealedPack, progress brain.Progress) error {
	reader, writer := io.Pipe()
	done := make(chan error, 1)
	go func() {
		err := fault.Catch(func() error { return chain.join(writer, packs) })
		writer.CloseWithError(err)
		done <- err
	}()
	err := local.readPack(ctx, reader, progress)
	_ = reader.Close()
	if joinErr := <-done; joinErr != nil && !errors.Is(joinErr, io.ErrClosedPipe) {
		return joinErr
	}
	return err
}

func (l *encryptedLink) push(ctx context.Context, local *Repo, old, next brain.ID, progress brain.Progress) error {
	chain, head, err := l.openChain()
	if err == nil && head != l.head {
		var tip brain.ID
		if tip, _, err = chain.unreadPacks(ctx, head, func(brain.ID) bool { return true }); err == nil {
			l.head, l.tip = head, tip
		}
	}
	switch {
	case errors.Is(err, ErrDamaged):
		return errors.Join(ErrMoved, l.dropCopy())
	case err != nil:
		return err
	case l.tip != old:
		return ErrMoved
	}
	// The parts stay staged until the remote has them, so that failed pushes do not pile up in the copy.
	defer chain.repo.Discard()
	writer := &chainWriter{chain: chain, partSize: l.partSize, next: part{parent: head, tip: next}}
	if err := local.writePack(ctx, writer, old, next, true, progress); err != nil {
		return err
	}
	nextHead, err := writer.finish()
	if err != nil {
		return err
	}
	if err := l.carrier.push(ctx, chain.repo, head, nextHead, progress); err != nil {
		return err
	}
	if err := chain.repo.Flush(nextHead); err != nil {
		return err
	}
	l.head, l.tip = nextHead, next
	return chain.repo.SetRef(Branch, head, nextHead)
}

// openChain returns the copy and its head.
func (l *encryptedLink) openChain() (chain, brain.ID, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.copy == nil {
		repo, err := Init(l.local.system, filepath.Join(l.local.path, filepath.FromSlash(l.dir)))
		if err != nil {
			return chain{}, brain.ID{}, err
		}
		if err := repo.Recover(); err != nil {
			return chain{}, brain.ID{}, errors.Join(err, repo.Close())
		}
		l.copy = repo
	}
	head, err := l.copy.Ref(Branch)
	return chain{repo: l.copy, key: l.key}, head, err
}

func (l *encryptedLink) dropCopy() error {
	return errors.Join(l.Close(), disk.RemoveAll(l.local.dir, l.dir))
}

// pack packs the copy, if that is due.
func (l *encryptedLink) pack(ctx context.Context) error {
	chain, _, err := l.openChain()
	if err == nil {
		err = chain.repo.Pack(ctx)
	}
	if errors.Is(err, ErrDamaged) {
		return l.dropCopy()
	}
	return err
}

func (l *encryptedLink) Close() error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	repo := l.copy
	if l.copy = nil; repo == nil {
		return nil
	}
	return repo.Close()
}
