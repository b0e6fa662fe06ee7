package gitstore

import (
	"encoding/binary"
	"hash/crc32"
	"maps"
	"slices"
	"sync"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

const (
	generationsFile = "relic-generations"
	// Generations are grouped in bands of this many. A new process reads about one band of commits to number one.
	generationBand = 32
	maxRecent      = 2048
	checkpointSize = len(brain.ID{}) + 4
)

// generations caches generation numbers: 1 for a root commit, else one more than that of its highest parent.
// They follow from the ids alone, so they hold in any repository, and prove nothing about what this one stores.
type generations struct {
	dir disk.Dir

	mu sync.Mutex
	// checkpoints are the commits with a child in a later band, so every walk into an earlier band meets one.
	// Only they are saved.
	checkpoints map[brain.ID]uint32
	unsaved     bool
	recent      map[brain.ID]uint32
}

// get returns 0 if the generation is not known.
func (g *generations) get(id brain.ID) uint32 {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.checkpoints == nil {
		data, _ := disk.ReadFile(g.dir, generationsFile) // it can be rebuilt
		g.checkpoints, g.recent = parseCheckpoints(data), map[brain.ID]uint32{}
	}
	return max(g.checkpoints[id], g.recent[id])
}

// place records the generation of a commit whose parents have theirs.
func (g *generations) place(id brain.ID, parents []*graphNode) uint32 {
	generation := uint32(1)
	for _, parent := range parents {
		generation = max(generation, parent.generation+1)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, parent := range parents {
		if parent.generation/generationBand < generation/generationBand && g.checkpoints[parent.id] == 0 {
			g.checkpoints[parent.id], g.unsaved = parent.generation, true
		}
	}
	if len(g.recent) >= maxRecent {
		clear(g.recent)
	}
	g.recent[id] = generation
	return generation
}

// save is for the repository's writer.
func (g *generations) save() {
	if data := g.takeUnsaved(); data != nil {
		_ = disk.WriteCache(g.dir, generationsFile, data, 0o600) // without it, the next start is only slower
	}
}

func (g *generations) takeUnsaved() []byte {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.unsaved {
		return nil
	}
	g.unsaved = false
	data := make([]byte, 0, len(g.checkpoints)*checkpointSize+crc32.Size)
	for _, id := range slices.SortedFunc(maps.Keys(g.checkpoints), brain.ID.Compare) {
		data = binary.BigEndian.AppendUint32(append(data, id[:]...), g.checkpoints[id])
	}
	return binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
}

// parseCheckpoints finds none in a file that a power cut has torn.
func parseCheckpoints(data []byte) map[brain.ID]uint32 {
	checkpoints := make(map[brain.ID]uint32, len(data)/checkpointSize)
	end := len(data) - crc32.Size
	if end < 0 || end%checkpointSize != 0 || crc32.ChecksumIEEE(data[:end]) != binary.BigEndian.Uint32(data[end:]) {
		return checkpoints
	}
	for record := range slices.Chunk(data[:end], checkpointSize) {
		checkpoints[brain.ID(record)] = binary.BigEndian.Uint32(record[len(brain.ID{}):])
	}
	return checkpoints
}
