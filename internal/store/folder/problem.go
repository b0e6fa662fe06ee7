package folder

import (
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"syscall"
	"unicode/utf8"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// unsyncable is a problem that still lacks its path.
func unsyncable(cause, cure string) error { return brain.NewProblem(brain.Unsyncable, "", cause, cure) }

var (
	errEvicted     = unsyncable("a cloud service has taken it off this disk", "download it, and set the brain folder to stay downloaded")
	errNotUTF8     = unsyncable("its name is not valid UTF-8", "rename it")
	errBadName     = unsyncable("this disk cannot hold that name, so it stays in history only", "rename it on another machine")
	errTwoSpelling = unsyncable("the name exists here in two Unicode spellings, and only one of them syncs", "rename either")
	errLink        = unsyncable("it is a symbolic link, and links are never followed or synced", "put the real thing there to sync it")
	errSpecial     = unsyncable("it is a pipe, socket or device, which cannot be synced", "move it out of the brain or ignore it")
	errFolderThere = unsyncable("a folder is in the way of this file", "move or rename the folder")
	errFileThere   = unsyncable("a file is in the way of one of its folders", "move or rename that file")
	errTooLarge    = unsyncable(fmt.Sprintf("it is over the limit of %d MiB and is not synced", brain.MaxFileSize>>20),
		"split it or move it out of the brain")
)

func sameNameError(other string) error {
	return unsyncable(fmt.Sprintf("this disk cannot tell its name from %q, so it stays in history only", other), "rename one of the two")
}

func tooManyError(skipped, limit int) error {
	return unsyncable(fmt.Sprintf("a brain holds at most %d files, so %d new ones, from this one on, are not synced", limit, skipped),
		"move or ignore some")
}

func kindError(mode fs.FileMode) error {
	if mode&fs.ModeSymlink != 0 {
		return errLink
	}
	return errSpecial
}

// checkPath refuses a path that is never synced.
func checkPath(path string) error {
	if !utf8.ValidString(path) {
		return errNotUTF8
	}
	if err := brain.CheckPath(path); err != nil {
		return unsyncable(err.Error()+", so it is not synced", "rename or move it")
	}
	return nil
}

// problem words an error for the user. action is "read", "written" or "removed".
func problem(path, action string, err error) brain.Problem {
	if errors.Is(err, disk.ErrBadName) {
		err = errBadName
	}
	if worded, ok := errors.AsType[brain.Problem](err); ok {
		worded.Path = path
		return worded
	}
	next := "check the disk; it will be tried again"
	switch {
	case errors.Is(err, disk.ErrBusy):
		err, next = disk.ErrBusy, "it will be tried again, so close it there if this lasts"
	case errors.Is(err, syscall.EPERM) && runtime.GOOS == "darwin":
		next = "unlock it in the Finder, or allow relic-sync under System Settings, Privacy & Security, Files & Folders"
	case errors.Is(err, fs.ErrPermission):
		next = "check its permissions and those of its folder"
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		next = "free some space; it will be tried again"
	case errors.Is(err, syscall.EXDEV):
		next = "another disk is mounted inside the brain; keep the whole brain on one"
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err // its path may be one in staging
	}
	return brain.NewProblem(brain.Inaccessible, path, fmt.Sprintf("it cannot be %s (%v)", action, err), next)
}
