package disk

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"path"
	"path/filepath"
	"strings"
)

const tempPrefix, tempSuffix = ".relic-", ".tmp"

// WriteFile is the project's one durable write: temp file, sync, close, rename, sync the folder.
func WriteFile(dir Dir, name string, data []byte, perm fs.FileMode) error {
	if err := replace(dir, name, data, perm, true); err != nil {
		return err
	}
	return dir.Sync(path.Dir(name))
}

// WriteCache replaces a file atomically but does not sync it: after a power cut it may be old, empty or torn.
func WriteCache(dir Dir, name string, data []byte, perm fs.FileMode) error {
	return replace(dir, name, data, perm, false)
}

func replace(dir Dir, name string, data []byte, perm fs.FileMode, durable bool) error {
	temp := path.Join(path.Dir(name), fmt.Sprintf("%s%016x%s", tempPrefix, rand.Uint64(), tempSuffix))
	file, err := dir.Create(temp, perm)
	if err != nil {
		return err
	}
	if _, err = file.Write(data); err == nil && durable {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = dir.Rename(temp, name)
	}
	if err != nil {
		_ = dir.Remove(temp) // or else SweepTemp will
	}
	return err
}

// SweepTemp removes the temp files that an interrupted WriteFile or WriteCache left in the folder name.
func SweepTemp(dir Dir, name string) error {
	names, err := dir.Names(name)
	if err != nil {
		return IgnoreMissing(err)
	}
	for _, base := range names {
		if strings.HasPrefix(base, tempPrefix) && strings.HasSuffix(base, tempSuffix) {
			err = errors.Join(err, IgnoreMissing(dir.Remove(path.Join(name, base))))
		}
	}
	return err
}

// ReadFile reads a whole regular file. An empty one gives an empty slice, not nil.
func ReadFile(dir Dir, name string) ([]byte, error) {
	file, err := dir.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	buffer := bytes.NewBuffer(make([]byte, 0, info.Size+bytes.MinRead))
	if _, err := buffer.ReadFrom(file); err != nil {
		return nil, err
	}
	return buffer.Bytes(), nil
}

// ReadIn reads one file below the folder at an absolute path.
func ReadIn(system System, folder, name string) ([]byte, error) {
	dir, err := system.OpenDir(folder)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return ReadFile(dir, name)
}

// WritePrivate durably replaces one file below the folder at an absolute path. Only its owner can read it.
func WritePrivate(system System, folder, name string, data []byte) error {
	dir, err := system.OpenDir(folder)
	if err != nil {
		return err
	}
	defer dir.Close()
	if err := MkdirAll(dir, path.Dir(name), 0o700); err != nil {
		return err
	}
	return WriteFile(dir, name, data, 0o600)
}

// MkdirAll makes the missing folders of name, durably.
func MkdirAll(dir Dir, name string, perm fs.FileMode) error {
	if err := CheckLocal(name); err != nil {
		return &fs.PathError{Op: "mkdir", Path: name, Err: err}
	}
	if name == "." || isDir(dir, name) {
		return nil
	}
	parent := path.Dir(name)
	if err := MkdirAll(dir, parent, perm); err != nil {
		return err
	}
	if err := dir.Mkdir(name, perm); err != nil && (!errors.Is(err, fs.ErrExist) || !isDir(dir, name)) {
		return err
	}
	return dir.Sync(parent)
}

func isDir(dir Dir, name string) bool {
	info, err := dir.Lstat(name)
	return err == nil && info.Mode.IsDir()
}

// MakeDir opens the absolute path, first making its missing folders, durably.
func MakeDir(system System, path string, perm fs.FileMode) (Dir, error) {
	path = filepath.Clean(path)
	dir, err := system.OpenDir(path)
	if !errors.Is(err, fs.ErrNotExist) || filepath.Dir(path) == path {
		return dir, err
	}
	parent, err := MakeDir(system, filepath.Dir(path), perm)
	if err != nil {
		return nil, err
	}
	defer parent.Close()
	if err := MkdirAll(parent, filepath.Base(path), perm); err != nil {
		return nil, err
	}
	return system.OpenDir(path)
}

// RemoveAll removes name and everything below it. A missing name is no error.
func RemoveAll(dir Dir, name string) error {
	if isDir(dir, name) {
		names, err := dir.Names(name)
		if err != nil {
			return IgnoreMissing(err)
		}
		for _, base := range names {
			if err := RemoveAll(dir, path.Join(name, base)); err != nil {
				return err
			}
		}
	}
	return IgnoreMissing(dir.Remove(name))
}

// IgnoreMissing returns err unless it matches fs.ErrNotExist.
func IgnoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
