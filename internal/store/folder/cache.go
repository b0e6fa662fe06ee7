package folder

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"hash/fnv"
	"io/fs"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

const (
	cacheName    = "stat-cache"
	cacheFormat  = "relic-sync stat cache 2\n"
	sightingSize = 44
)

// statCache remembers how each file looked when it was last read.
type statCache struct {
	// sightings are keyed by a hash of the path. A collision costs only a read.
	sightings map[uint64]sighting
	// spellings has the last part of each path that is not NFC on disk.
	spellings map[string]string
	dirty     bool
}

// sighting is one file as it was last read.
type sighting struct {
	// stamp is zero if the file was too fresh to vouch for.
	stamp          uint64
	version, inode uint32
	// perm is what the file had, and undoPerm what it gets if this version is undone.
	perm, undoPerm uint16
	// modified is the file's modification time, and knownModified that of the version that the folder was known to hold.
	modified, knownModified int64
}

func pathKey(path string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(path))
	return hash.Sum64()
}

// stamp stands for the claim that a file which looks like info holds id.
func stamp(info disk.Info, id brain.ID) uint64 {
	fields := make([]byte, 0, 64)
	for _, field := range [...]uint64{uint64(info.Size), uint64(info.ModTime), uint64(info.ChangeTime), info.Inode} {
		fields = binary.LittleEndian.AppendUint64(fields, field)
	}
	hash := fnv.New64a()
	hash.Write(append(fields, id[:]...))
	return hash.Sum64() | 1
}

func shortID(id brain.ID) uint32 { return binary.LittleEndian.Uint32(id[:]) }

// clockStep bounds how long a filesystem may go on giving this same time to new writes. A time of whole seconds, say,
// suggests a disk such as FAT, whose clock moves in steps of two.
func clockStep(nanos int64) int64 {
	const kernelTick = 30 * time.Millisecond
	step := time.Millisecond
	for step < time.Second && nanos%int64(10*step) == 0 {
		step *= 10
	}
	return int64(2*step + kernelTick)
}

// isPast reports whether any write from now on is sure to get a later time than nanos.
func isPast(nanos int64, now time.Time) bool { return now.UnixNano()-nanos > clockStep(nanos) }

// isSteady is git's racy-timestamp rule: only for a steady file does the same stat prove the same bytes.
func isSteady(info disk.Info, readAt time.Time) bool {
	inFuture := info.ModTime-readAt.UnixNano() > clockStep(info.ModTime) // set into the future, which no write would repeat
	return isPast(info.ChangeTime, readAt) && (inFuture || isPast(info.ModTime, readAt))
}

// holds reports whether the file is sure to hold id.
func (c *statCache) holds(path string, info disk.Info, id brain.ID) bool {
	return c.sightings[pathKey(path)].stamp == stamp(info, id)
}

// slowestSave is the longest that a save takes from writing a temp file to renaming it. Where the known version's date
// is lost, a file that is dated further before its last change is an old one.
const slowestSave = 5 * time.Second

// isBackdated reports whether the file was last seen with a modification time before the known version's.
func (c *statCache) isBackdated(path string) bool {
	seen := c.sightings[pathKey(path)]
	return seen.modified < seen.knownModified
}

// record notes that the file holds id, where the folder was known to hold known.
func (c *statCache) record(path string, info disk.Info, id, known brain.ID, steady bool) {
	perm := uint16(info.Mode.Perm())
	seen := sighting{version: shortID(id), inode: uint32(info.Inode), perm: perm, undoPerm: perm}
	if steady {
		seen.stamp = stamp(info, id)
	}
	seen.modified = min(info.ModTime, info.ChangeTime) // A date in the future would make every later write look old.
	seen.knownModified = seen.modified
	if id != known {
		seen.knownModified = info.ChangeTime - int64(slowestSave)
	}
	if last, found := c.confirm(path, known); found && id != known && !known.IsZero() {
		seen.undoPerm = last.undoPerm
		if last.version == shortID(known) {
			seen.knownModified = last.modified
		} else if last.version == seen.version {
			seen.knownModified = last.knownModified
		}
		if seen.inode == last.inode && perm != last.perm {
			seen.undoPerm &= perm // a chmod that takes rights away is meant, whatever becomes of the write
		}
	}
	c.put(path, seen)
}

// confirm notes that the last sighting stands, if it was of the version that is now known.
func (c *statCache) confirm(path string, known brain.ID) (sighting, bool) {
	last, found := c.sightings[pathKey(path)]
	if found && last.undoPerm != last.perm && last.version == shortID(known) {
		last.undoPerm = last.perm
		c.put(path, last)
	}
	return last, found
}

func (c *statCache) put(path string, seen sighting) {
	if key := pathKey(path); c.sightings[key] != seen {
		c.sightings[key], c.dirty = seen, true
	}
}

// permFor returns the permission bits for a new version of what is at this place, or zero for the default.
func (c *statCache) permFor(path string, at place) fs.FileMode {
	last, found := c.sightings[pathKey(path)]
	perm := at.info.Mode.Perm()
	if at.isFile() && (!found || last.inode == uint32(at.info.Inode) && last.perm != uint16(perm)) {
		return perm
	}
	return fs.FileMode(last.undoPerm)
}

// spell notes how the last part of path is spelled on disk.
func (c *statCache) spell(path, base string) {
	old, found := c.spellings[path]
	switch plain := baseOf(path) == base; {
	case plain && found:
		delete(c.spellings, path)
		c.dirty = true
	case !plain && old != base:
		c.spellings[path], c.dirty = base, true
	}
}

// prune forgets all other paths, once they are most of the cache.
func (c *statCache) prune(known []knownFile, changes []brain.Change) {
	const tooFewToBother = 1000
	if live := len(known) + len(changes); len(c.sightings)-live <= live+tooFewToBother {
		return
	}
	old := *c
	*c = *newCache(len(known))
	c.dirty = true
	carry := func(path string) {
		if seen, found := old.sightings[pathKey(path)]; found {
			c.put(path, seen)
		}
		for ; path != top; path = parentOf(path) {
			if base, found := old.spellings[path]; found {
				c.spell(path, base)
			}
		}
	}
	for _, file := range known {
		carry(file.path)
	}
	for _, change := range changes {
		carry(change.Path)
	}
}

func newCache(size int) *statCache {
	return &statCache{sightings: make(map[uint64]sighting, size), spellings: map[string]string{}}
}

// SaveCache stores the stat cache if it changed. Losing it costs time, and the permission bits of a file that is
// deleted or replaced before the next Scan.
func (f *Folder) SaveCache() error {
	if f.cache == nil || !f.cache.dirty || f.options.State == nil {
		return nil
	}
	err := disk.WriteCache(f.options.State, cacheName, withChecksum(cacheFormat, f.cache.encode()), 0o600)
	f.cache.dirty = err != nil
	return err
}

func (c *statCache) encode() []byte {
	order := binary.LittleEndian
	data := order.AppendUint32(make([]byte, 0, 8+sightingSize*len(c.sightings)), uint32(len(c.sightings)))
	for key, seen := range c.sightings {
		data = order.AppendUint64(order.AppendUint64(data, key), seen.stamp)
		data = order.AppendUint32(order.AppendUint32(data, seen.version), seen.inode)
		data = order.AppendUint16(order.AppendUint16(data, seen.perm), seen.undoPerm)
		data = order.AppendUint64(order.AppendUint64(data, uint64(seen.modified)), uint64(seen.knownModified))
	}
	for path, base := range c.spellings {
		data = append(data, path+"\x00"+base+"\x00"...)
	}
	return data
}

// loadCache starts afresh if the file is missing or damaged.
func loadCache(state disk.Dir) *statCache {
	if state == nil {
		return newCache(0)
	}
	stored, _ := disk.ReadFile(state, cacheName)
	data, intact := withoutChecksum(cacheFormat, stored)
	order := binary.LittleEndian
	if !intact || len(data) < 4 || int64(order.Uint32(data)) > int64(len(data)-4)/sightingSize {
		return newCache(0)
	}
	count := int(order.Uint32(data))
	c := newCache(count)
	for data = data[4:]; count > 0; count, data = count-1, data[sightingSize:] {
		c.sightings[order.Uint64(data)] = sighting{
			stamp: order.Uint64(data[8:]), version: order.Uint32(data[16:]), inode: order.Uint32(data[20:]),
			perm: order.Uint16(data[24:]), undoPerm: order.Uint16(data[26:]),
			modified: int64(order.Uint64(data[28:])), knownModified: int64(order.Uint64(data[36:])),
		}
	}
	for fields := bytes.Split(data, []byte{0}); len(fields) >= 2; fields = fields[2:] {
		c.spellings[string(fields[0])] = string(fields[1])
	}
	return c
}

// withChecksum appends a checksum, which also covers a label that is not stored.
func withChecksum(label string, data []byte) []byte {
	return binary.LittleEndian.AppendUint32(data, checksum(label, data))
}

func withoutChecksum(label string, stored []byte) (data []byte, intact bool) {
	end := len(stored) - crc32.Size
	if end < 0 {
		return nil, false
	}
	return stored[:end], binary.LittleEndian.Uint32(stored[end:]) == checksum(label, stored[:end])
}

func checksum(label string, data []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE([]byte(label)), crc32.IEEETable, data)
}
