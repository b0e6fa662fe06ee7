package app

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/engine/intake"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"golang.org/x/text/unicode/norm"
)

const (
	pointerAdvice = `A pointer such as "the key is in $MY_API_KEY" may replace it; removing that line is always allowed.`
	secretsListed = 5
	faultsListed  = 5
)

// FileEdit is what an agent's tool is about to do to one file. Its paths are absolute.
type FileEdit struct {
	File string
	// From, if set, is the file whose bytes Apply is given instead, as in a move.
	From string
	// Apply returns what the edit makes of the bytes, which are nil if there is no file, if that can be told.
	// An edit with no Apply deletes the file.
	Apply func(old []byte) (next []byte, known bool)
}

// target is the file that changes: a write follows a link, and a deletion removes the link.
func (e FileEdit) target() string {
	if e.Apply == nil {
		return filepath.Join(disk.Resolve(filepath.Dir(e.File)), filepath.Base(e.File))
	}
	return disk.Resolve(e.File)
}

// WriteCheck is what to tell an agent before a write. It is empty if the write is legal or cannot be judged, and during a pause.
type WriteCheck struct {
	// Refusal has the rule that the write breaks, and the legal way. With a Warning the write may go ahead.
	Refusal, Warning string
}

// CheckEdits judges edits, made in turn, as one change to each brain that they reach. It changes nothing.
func (l Laptop) CheckEdits(edits []FileEdit) (check WriteCheck, err error) {
	targets := make([]string, len(edits))
	for i, edit := range edits {
		targets[i] = edit.target()
	}
	reached := l.reachedBy(targets)
	if len(reached) == 0 {
		return check, nil
	}
	d := draft{old: map[string][]byte{}, next: map[string][]byte{}}
	if known, err := d.apply(edits); !known {
		return check, err
	}
	for _, r := range reached {
		one, err := r.check(d)
		if err != nil || one.Refusal != "" {
			return one, err
		}
		check.Warning = strings.TrimSpace(check.Warning + "\n" + one.Warning)
	}
	return check, nil
}

// reach is a brain, with the files in it that a tool names.
type reach struct {
	Brain
	// files has the absolute path for each path of the brain.
	files map[string]string
}

// reachedBy leaves out the brains that are paused or left. The files' folders have their links resolved.
func (l Laptop) reachedBy(files []string) (reached []reach) {
	for _, file := range files {
		b, found := l.holding(filepath.Dir(file))
		if !found || b.pausedUntil() != nil {
			continue
		}
		i := slices.IndexFunc(reached, func(r reach) bool { return r.store.ID == b.store.ID })
		if i < 0 {
			i, reached = len(reached), append(reached, reach{b, map[string]string{}})
		}
		if path, inside := disk.Relative(disk.Resolve(b.Folder()), file); inside {
			reached[i].files[norm.NFC.String(path)] = file
		}
	}
	return reached
}

// draft has files as they are and as they will be, by absolute path. Nil is no file.
type draft struct{ old, next map[string][]byte }

func (d draft) apply(edits []FileEdit) (known bool, err error) {
	for _, edit := range edits {
		target := edit.target()
		source := target
		if edit.From != "" {
			source = disk.Resolve(edit.From)
		}
		for _, file := range []string{source, target} {
			if known, err := d.load(file); !known {
				return false, err
			}
		}
		var next []byte
		if edit.Apply != nil {
			if next, known = edit.Apply(d.next[source]); !known {
				return false, nil
			}
			next = append([]byte{}, next...)
		}
		d.next[target] = next
	}
	return true, nil
}

func (d draft) load(file string) (known bool, err error) {
	if _, isLoaded := d.old[file]; isLoaded {
		return true, nil
	}
	if info, err := os.Stat(file); err == nil && (!info.Mode().IsRegular() || info.Size() > brain.MaxFileSize) {
		return false, nil
	}
	data, err := os.ReadFile(file)
	d.old[file], d.next[file] = data, data
	err = disk.IgnoreMissing(err)
	return err == nil, err
}

func (r reach) check(d draft) (check WriteCheck, err error) {
	old, next := map[string][]byte{}, map[string][]byte{}
	for path, file := range r.files {
		// The guard never sees these: without its marker it pauses, and it reads the rules from the history.
		if path == brain.OwnDir+"/id" || path == brain.RulesPath {
			return refuseWrite(path+" is its own file", "Instead: Keep notes outside "+brain.OwnDir+"/."), nil
		}
		old[path], next[path] = d.old[file], d.next[file]
	}
	err = r.preview(func(preview *intake.Preview) error {
		check, err = judgeWrites(preview, old, next)
		return err
	})
	return check, err
}

func judgeWrites(preview *intake.Preview, old, next map[string][]byte) (WriteCheck, error) {
	forecasts, err := preview.Writes(next)
	if err != nil {
		return WriteCheck{}, err
	}
	var faults, warnings []string
	var secrets []Secret
	for _, forecast := range forecasts {
		if !forecast.Rejected {
			secrets = append(secrets, forecast.Secrets...)
			continue
		}
		fault := plain.Line(checked(forecast).Headline)
		if isEarlier, err := isEarlierFault(preview, forecast.Path, old[forecast.Path], next[forecast.Path]); err != nil {
			return WriteCheck{}, err
		} else if isEarlier {
			warnings = append(warnings, "relic-sync will put back an earlier change to this file. "+fault)
		} else if len(faults) < faultsListed {
			faults = append(faults, fault+"\nInstead: "+plain.Line(forecast.Advice))
		}
	}
	if len(faults) > 0 {
		return refuseWrite("it breaks a rule", strings.Join(faults, "\n")), nil
	}
	if len(secrets) > 0 {
		warnings = append(warnings, "relic-sync: this write adds what looks like a credential, and a file does not sync while it has one: "+
			plain.First(history.Places(secrets), secretsListed)+". "+pointerAdvice)
	}
	return WriteCheck{Warning: strings.Join(warnings, "\n")}, nil
}

// isEarlierFault keeps an addition from being blamed for an illegal change that is still on disk, as it can be with no service.
func isEarlierFault(preview *intake.Preview, path string, old, next []byte) (bool, error) {
	if len(old) == 0 || !text.OnlyAdds(slices.Collect(text.Keys(old)), slices.Collect(text.Keys(next))) {
		return false, nil
	}
	earlier, err := preview.Writes(map[string][]byte{path: old})
	return len(earlier) > 0 && earlier[0].Rejected, err
}

func refuseWrite(because, details string) WriteCheck {
	return WriteCheck{Refusal: "relic-sync guards this brain, and stopped this write because " + because + ". The file is unchanged.\n" + details}
}
