package logfile

import (
	"bytes"
	"context"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/relic-sync/relic-sync/internal/platform/pause"
)

// Merged reads several logs as one. Their messages start with a time.DateTime, and go on in indented lines.
type Merged struct {
	labels  func() map[string]string
	readers map[string]*Reader
}

// Merge reads the logs at the paths that labels gives, and puts a log's label, if it has one, before each of its lines.
func Merge(labels func() map[string]string) *Merged {
	return &Merged{labels, map[string]*Reader{}}
}

// Last returns the last lines of all the logs, in order of time, and leaves the reader at their ends.
func (m *Merged) Last(lines int) ([]byte, error) {
	text, err := m.read(m.labels(), func(r *Reader) ([]byte, error) { return r.Last(lines) })
	return lastLines(text, lines), err
}

// Follow copies what is logged from the reader's place on, across rotations and in new logs, until ctx ends.
func (m *Merged) Follow(ctx context.Context, out io.Writer) error {
	const looksPerListing = 8
	var labels map[string]string
	for look := 0; pause.For(ctx, followEvery) == nil; look++ {
		if look%looksPerListing == 0 {
			labels = m.labels()
		}
		text, err := m.read(labels, (*Reader).next)
		if err != nil {
			return err
		}
		if _, err := out.Write(text); err != nil {
			return err
		}
	}
	return nil
}

func (m *Merged) read(labels map[string]string, take func(*Reader) ([]byte, error)) (merged []byte, err error) {
	type line struct {
		stamp, text []byte
		label       string
	}
	var lines []line
	for _, path := range slices.Sorted(maps.Keys(labels)) {
		if m.readers[path] == nil {
			m.readers[path] = NewReader(path)
		}
		text, err := take(m.readers[path])
		if err != nil {
			return nil, err
		}
		var stamp []byte
		for text := range bytes.Lines(text) {
			if text[0] != ' ' {
				stamp = text[:min(len(text), len(time.DateTime))]
			}
			lines = append(lines, line{stamp, bytes.TrimSuffix(text, []byte("\n")), labels[path]})
		}
	}
	slices.SortStableFunc(lines, func(a, b line) int { return bytes.Compare(a.stamp, b.stamp) })
	for _, line := range lines {
		if line.label != "" {
			merged = append(merged, "["+line.label+"] "...)
		}
		merged = append(append(merged, line.text...), '\n')
	}
	return merged, nil
}
