package disktest

import (
	"errors"
	"io/fs"
	"sync"
	"syscall"

	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// ErrKilled is what every operation of a dead Process returns. A Hook returns it to kill the Process.
var ErrKilled = errors.New("the process was killed")

// Kind is a sort of operation. Swap shows as its steps (see disk.SwapWith), and Sync once for each name.
type Kind string

// The kinds of operation.
const (
	Open     Kind = "open"
	Stat     Kind = "stat"
	List     Kind = "list"
	Read     Kind = "read"
	Create   Kind = "create"
	Write    Kind = "write"
	Mkdir    Kind = "mkdir"
	Remove   Kind = "remove"
	Rename   Kind = "rename"
	Exchange Kind = "exchange"
	Link     Kind = "link"
	Chmod    Kind = "chmod"
	Sync     Kind = "sync"
)

// Op is an operation about to happen. Paths are absolute; To is the second path of a rename, exchange or link.
type Op struct {
	Kind     Kind
	Path, To string
}

// Writes reports whether the operation changes the disk, or what survives a power cut.
func (op Op) Writes() bool {
	return op.Kind != Open && op.Kind != Stat && op.Kind != List && op.Kind != Read
}

// Hook is called before each operation of a Process, one call at a time. It may use the Disk and other processes.
// An error, such as syscall.ENOSPC, fails the operation; a failed Write stores half of its bytes.
type Hook func(Op) error

// At returns a Hook that runs step before the operation with this index, counted from 0.
func At(index int, step Hook) Hook {
	seen := -1
	return func(op Op) error {
		if seen++; seen != index {
			return nil
		}
		return step(op)
	}
}

// Process is one program's view of a Disk. It obeys the owner's permission bits, and has the umask 022.
type Process struct {
	disk   *Disk
	inHook sync.Mutex

	// The rest is guarded by disk.mu.
	hook   Hook
	cuts   int
	killed bool
	ops    int
	files  map[*file]bool
	// flushes counts those of a drive's cache, and cached has the filesystems with an Order since their last.
	flushes int
	cached  map[*mount]bool
}

const umask = 0o022

// Process starts a program; hook may be nil.
func (d *Disk) Process(hook Hook) *Process {
	d.mu.Lock()
	defer d.mu.Unlock()
	return &Process{disk: d, hook: hook, cuts: d.cuts, files: map[*file]bool{}, cached: map[*mount]bool{}}
}

// SetHook replaces the hook; nil removes it.
func (p *Process) SetHook(hook Hook) {
	p.disk.mu.Lock()
	defer p.disk.mu.Unlock()
	p.hook = hook
}

// Kill fails all later operations and closes the open files. What was written stays, synced or not.
func (p *Process) Kill() {
	p.disk.mu.Lock()
	defer p.disk.mu.Unlock()
	p.killed = true
	for f := range p.files {
		f.release()
	}
}

// Killed reports whether Kill, a Hook or a power cut has ended the Process.
func (p *Process) Killed() bool {
	p.disk.mu.Lock()
	defer p.disk.mu.Unlock()
	return p.dead()
}

func (p *Process) dead() bool { return p.killed || p.cuts != p.disk.cuts }

// Ops counts the operations begun so far.
func (p *Process) Ops() int {
	p.disk.mu.Lock()
	defer p.disk.mu.Unlock()
	return p.ops
}

// Flushes counts the flushes of a drive's cache so far, and lists the filesystems with an Order that none has completed.
func (p *Process) Flushes() (count int, cached []string) {
	p.disk.mu.Lock()
	defer p.disk.mu.Unlock()
	for mount := range p.cached {
		cached = append(cached, mount.path)
	}
	return p.flushes, cached
}

func (p *Process) sent(to *mount, flush bool) {
	if p.cached[to] = true; flush {
		p.flushes++
		delete(p.cached, to)
	}
}

// announce calls the hook.
func (p *Process) announce(op Op) error {
	p.inHook.Lock()
	defer p.inHook.Unlock()
	p.disk.mu.Lock()
	hook, dead := p.hook, p.dead()
	p.ops++
	p.disk.mu.Unlock()
	if hook == nil || dead {
		return nil
	}
	err := hook(op)
	if errors.Is(err, ErrKilled) {
		p.Kill()
	}
	return err
}

// perform runs an announced operation.
func (p *Process) perform(op Op, action func() error) error {
	p.disk.mu.Lock()
	defer p.disk.mu.Unlock()
	if p.dead() {
		return op.failed(ErrKilled)
	}
	return op.failed(action())
}

func (p *Process) do(op Op, action func() error) error {
	if err := p.announce(op); err != nil {
		return op.failed(err)
	}
	return p.perform(op, action)
}

func (op Op) failed(err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: string(op.Kind), Path: op.Path, Err: err}
}

// OpenDir implements disk.System.
func (p *Process) OpenDir(path string) (opened disk.Dir, err error) {
	path = absolute(path)
	err = p.do(Op{Kind: Open, Path: path}, func() error {
		n, err := p.disk.follow(path, maxHops)
		if err != nil || !n.mode.IsDir() {
			return syscall.ENOENT
		}
		if err := n.allows(0o400); err != nil {
			return err
		}
		opened = &dir{process: p, node: n, path: path}
		return nil
	})
	return opened, err
}
