package hosts

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/conf"
	"github.com/relic-sync/relic-sync/internal/model/jsondoc"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// ourName is that of our MCP server and our plugins.
const ourName = "relic-sync"

// part is one thing that connect adds.
type part interface {
	// plan adds the part for a program, or takes it out if that is nil.
	plan(d *draft, program *Program)
	// inspect says why the part would not work.
	inspect(Site) error
}

// Work is planned changes to a host's files.
type Work struct {
	Changes []Change
	// record notes in the state home what was meant, so that doctor can miss it, and only that is taken out again.
	record func() error
}

// Apply makes each change that can be made.
func (w Work) Apply() (err error) {
	for _, change := range w.Changes {
		err = errors.Join(err, change.Apply())
	}
	if err != nil || w.record == nil {
		return err
	}
	return w.record()
}

// draft gathers edits, so that each file has one Change.
type draft struct {
	Site
	plugins []Change
	files   []file
	edits   map[string][]func(*conf.Doc)
}

func (s Site) draft() *draft { return &draft{Site: s, edits: map[string][]func(*conf.Doc){}} }

func (d *draft) edit(in file, edit func(*conf.Doc)) {
	path := in.path(d.dir)
	if d.edits[path] == nil {
		d.files = append(d.files, in)
	}
	d.edits[path] = append(d.edits[path], edit)
}

func (d *draft) work(record func() error) Work {
	changes := d.plugins
	for _, in := range d.files {
		path := in.path(d.dir)
		changes = append(changes, settingsChange(path, in.format, func(doc *conf.Doc) {
			for _, edit := range d.edits[path] {
				edit(doc)
			}
		}))
	}
	return Work{slices.DeleteFunc(changes, Change.IsEmpty), record}
}

// Connect plans our hooks and our MCP server.
func (s Site) Connect(program Program) Work {
	d := s.draft()
	for _, part := range s.parts {
		part.plan(d, &program)
	}
	return d.work(func() error {
		return writeFile(s.record(), []byte(filepath.Join(s.dir, filepath.Base(s.settings.path(s.dir)))))
	})
}

// Disconnect plans to take out what Connect and Grant have added.
func (s Site) Disconnect() Work {
	d := s.draft()
	for _, part := range s.parts {
		part.plan(d, nil)
	}
	for _, folder := range s.granted() {
		s.access.revoke(d, folder)
	}
	return d.work(func() error {
		return errors.Join(disk.IgnoreMissing(os.Remove(s.record())), disk.IgnoreMissing(os.Remove(s.grantsRecord())))
	})
}

// Inspect says why the connection would not work in full, with the cure.
func (s Site) Inspect() error {
	for _, part := range s.parts {
		if err := part.inspect(s); err != nil {
			return fmt.Errorf("%w; run: relic-sync connect %s (or add --remove, to disconnect it)", err, s.Name)
		}
	}
	doc, err := s.settings.read(s)
	if err != nil {
		return err
	}
	for _, off := range []struct {
		setting conf.Path
		value   bool
	}{{conf.Path{"disableAllHooks"}, true}, {conf.Path{"hooksConfig", "enabled"}, false}, {conf.Path{"plugins", "enabled"}, false}} {
		if jsondoc.Equal(doc.Get(off.setting), conf.Of(off.value)) {
			return fmt.Errorf("%s turns all hooks off; remove its %s setting", s.settings.path(s.dir), off.setting)
		}
	}
	return nil
}

func checkProgram(binary string) error {
	if _, err := exec.LookPath(binary); err != nil && filepath.IsAbs(binary) {
		return fmt.Errorf("the program %s has moved or is gone", binary)
	}
	return nil
}
