package folder

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"
	"unicode/utf8"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// advice is an error worded for the user: the cause, then the next step.
type advice string

func (a advice) Error() string { return string(a) }

const (
	errEvicted     advice = "a cloud service has taken it off this disk; download it, and set the brain folder to stay downloaded"
	errNotUTF8     advice = "its name is not valid UTF-8; rename it"
	errBadName     advice = "this disk cannot hold that name, so it stays in history only; rename it on another machine"
	errTwoSpelling advice = "the name exists here in two Unicode spellings, and only one of them syncs; rename either"
	errLink        advice = "it is a symbolic link, and links are never followed or synced; put the real thing there to sync it"
	errSpecial     advice = "it is a pipe, socket or device, which cannot be synced; move it out of the brain or ignore it"
	errFolderThere advice = "a folder is in the way of this file; move or rename the folder"
	errFileThere   advice = "a file is in the way of one of its folders; move or rename that file"
)

var errTooLarge = advice(fmt.Sprintf("it is over the limit of %d MiB and is not synced; split it or move it out of the brain",
	brain.MaxFileSize>>20))

func twinError(twin string) error {
	return advice(fmt.Sprintf("this disk cannot tell its name from %q, so it stays in history only; rename one of the two", twin))
}

func tooManyError(skipped, limit int) error {
	return advice(fmt.Sprintf("a brain holds at most %d files, so %d new ones, from this one on, are not synced; move or ignore some",
		limit, skipped))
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
		return advice(err.Error() + ", so it is not synced; rename or move it")
	}
	return nil
}

// problem words an error for the user. action is "read", "written" or "removed".
func problem(path, action string, err error) brain.Problem {
	if errors.Is(err, disk.ErrBadName) {
		err = errBadName
	}
	if worded, ok := errors.AsType[advice](err); ok {
		return brain.Problem{Path: path, Message: string(worded)}
	}
	next := "check the disk; it will be tried again"
	switch {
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
	return brain.Problem{Path: path, Message: fmt.Sprintf("it cannot be %s (%v); %s", action, err, next)}
}
