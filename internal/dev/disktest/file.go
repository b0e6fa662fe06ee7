package disktest

import (
	"cmp"
	"io"
	"io/fs"
	"path"
	"syscall"

	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// file is a disk.File. Its operations show the path that it was opened by.
type file struct {
	process  *Process
	node     *node
	path     string
	writable bool
	offset   int64
}

func (d *dir) open(n *node, name string, writable bool) *file {
	f := &file{process: d.process, node: n, path: path.Join(d.path, name), writable: writable}
	d.process.files[f] = true
	n.openFiles++
	return f
}

func (f *file) release() {
	delete(f.process.files, f)
	f.node.openFiles--
}

// whileOpen guards an action against use after Close.
func (f *file) whileOpen(action func()) func() error {
	return func() error {
		if !f.process.files[f] {
			return fs.ErrClosed
		}
		action()
		return nil
	}
}

func (f *file) do(kind Kind, action func()) error {
	return f.process.do(Op{Kind: kind, Path: f.path}, f.whileOpen(action))
}

// WriteUse is asked by disk.WriteUse.
func (f *file) WriteUse() disk.Use {
	f.process.disk.mu.Lock()
	defer f.process.disk.mu.Unlock()
	return f.node.mount.use(f.node.writers)
}

func (f *file) ReadAt(into []byte, offset int64) (n int, err error) {
	if offset < 0 {
		return 0, fs.ErrInvalid
	}
	err = f.do(Read, func() { n = copy(into, f.node.data[min(offset, int64(len(f.node.data))):]) })
	if err == nil && n < len(into) {
		err = io.EOF
	}
	return n, err
}

func (f *file) Read(into []byte) (int, error) {
	n, err := f.ReadAt(into, f.offset)
	f.offset += int64(n)
	if n > 0 {
		return n, nil
	}
	return 0, err
}

func (f *file) WriteAt(data []byte, offset int64) (int, error) {
	op := Op{Kind: Write, Path: f.path}
	if !f.writable || offset < 0 {
		return 0, op.failed(syscall.EBADF)
	}
	injected := f.process.announce(op)
	if injected != nil {
		data = data[:len(data)/2]
	}
	if err := f.process.perform(op, f.whileOpen(func() { f.process.disk.write(f.node, data, int(offset)) })); err != nil {
		return 0, err
	}
	return len(data), op.failed(injected)
}

func (f *file) Write(data []byte) (int, error) {
	n, err := f.WriteAt(data, f.offset)
	f.offset += int64(n)
	return n, err
}

func (f *file) Seek(offset int64, whence int) (int64, error) {
	err := f.process.perform(Op{Kind: Stat, Path: f.path}, f.whileOpen(func() {
		switch whence {
		case io.SeekCurrent:
			offset += f.offset
		case io.SeekEnd:
			offset += int64(len(f.node.data))
		}
	}))
	if err != nil || offset < 0 {
		return 0, cmp.Or(err, fs.ErrInvalid)
	}
	f.offset = offset
	return offset, nil
}

func (f *file) Stat() (info disk.Info, err error) {
	err = f.do(Stat, func() { info = f.node.info(path.Base(f.path)) })
	return info, err
}

func (f *file) Sync() error {
	return f.do(Sync, func() {
		f.process.disk.syncData(f.node)
		f.process.sent(f.node.mount, true)
	})
}

func (f *file) Close() error {
	return f.process.perform(Op{Kind: Open, Path: f.path}, f.whileOpen(f.release))
}
