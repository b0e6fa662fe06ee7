package disktest

import (
	"bytes"
	"math/rand/v2"
	"slices"
)

// edit is one atomic change to folders, such as a rename, that is not yet durable.
type edit []step

// step holds what a slot was before an edit.
type step struct {
	slot
	before entry
}

// PowerCut drops all file data and folder entries that were not synced. Syncing a file does not save its name, nor
// does syncing a folder save the folder's own. A rename stays whole: syncing either of its folders saves it.
//
// With mount "/", the cut hits everything and kills every Process. With a path given to Mount, it hits only that
// filesystem, and killing the processes that went with it is left to the caller.
func (d *Disk) PowerCut(mount string) {
	d.cut(mount, func() bool { return false }, func(n *node) []byte { return n.synced })
}

// PartialPowerCut is PowerCut after some unsynced work, chosen by the seed, has reached the disk in no particular order.
// A file can be left old, new, cut short or padded with zeros.
func (d *Disk) PartialPowerCut(mount string, seed uint64) {
	random := rand.New(rand.NewPCG(seed, 0))
	d.cut(mount, func() bool { return random.IntN(2) == 0 }, func(n *node) []byte {
		return torn(n, rand.New(rand.NewPCG(seed, n.inode)))
	})
}

func torn(n *node, random *rand.Rand) []byte {
	outcome := random.IntN(4)
	if outcome == 0 {
		return n.synced
	}
	if outcome == 1 || !bytes.HasPrefix(n.data, n.synced) {
		return n.data
	}
	kept := slices.Clip(n.data[:len(n.synced)+random.IntN(len(n.data)-len(n.synced)+1)])
	if outcome == 2 {
		return kept
	}
	return append(kept, make([]byte, len(n.data)-len(kept))...)
}

func (d *Disk) cut(mount string, survives func() bool, remains func(*node) []byte) {
	d.mu.Lock()
	defer d.mu.Unlock()
	hit := func(n *node) bool { return mount == "/" || n.mount.path == mount }
	if mount == "/" {
		d.cuts++
	}
	d.commit(func(s slot) bool { return hit(s.folder) && survives() })
	for _, e := range slices.Backward(d.pending) {
		for _, s := range slices.Backward(e) {
			if hit(s.folder) {
				s.set(s.before)
			}
		}
	}
	d.pending = slices.DeleteFunc(d.pending, func(e edit) bool { return hit(e[0].folder) })
	now := d.now()
	for n := range d.dirty {
		if hit(n) {
			n.data, n.changeTime = slices.Clip(remains(n)), now
			d.syncData(n)
		}
	}
}

func (d *Disk) syncData(n *node) {
	n.synced = n.data
	delete(d.dirty, n)
}

func (d *Disk) sync(n *node) {
	if n.mode.IsDir() {
		d.commit(func(s slot) bool { return s.folder == n })
	} else {
		d.syncData(n)
	}
}

// commit makes durable the edits to the chosen slots, and the earlier edits that those build on.
func (d *Disk) commit(chosen func(slot) bool) {
	slots, unlinked := map[slot]bool{}, map[*node]bool{}
	needed := func(s step) bool { return slots[s.slot] || unlinked[s.folder] || chosen(s.slot) }
	for i, e := range slices.Backward(d.pending) {
		if slices.ContainsFunc(e, needed) {
			for _, s := range e {
				slots[s.slot], unlinked[s.before.node] = true, true
			}
			d.pending[i] = nil
		}
	}
	d.pending = slices.DeleteFunc(d.pending, func(e edit) bool { return e == nil })
}
