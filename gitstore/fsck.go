package gitstore

import (
	"github.com/relic-sync/relic-sync/gitstore/internal/fsck"
	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// FsckFault says why a host that checks what it is sent would refuse this blob at this path, or returns "".
// It reads only the few files that git itself does.
func (r *Repo) FsckFault(path string, blob brain.ID) (string, error) {
	if !fsck.Checks(path) {
		return "", nil
	}
	data, err := r.ReadBlob(blob)
	return fsck.Fault(path, data), err
}
