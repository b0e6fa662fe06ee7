package control

import (
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

const (
	socketName = "socket"
	// addressName holds the socket's path when the state folder's is too long for one.
	addressName   = "socket.address"
	maxSocketPath = 100
	shortPrefix   = "relic-sync-"
)

func ownSocket(store state.Store) (path string, fits bool) {
	path = filepath.Join(store.Path, socketName)
	return path, len(path) <= maxSocketPath
}

// address is where the service listens, or did.
func address(store state.Store) string {
	if elsewhere, _ := store.Read(addressName); len(elsewhere) > 0 {
		return string(elsewhere)
	}
	path, _ := ownSocket(store)
	return path
}

func dial(store state.Store) (net.Conn, error) {
	return net.DialTimeout("unix", address(store), time.Second)
}

// listen is for the holder of the lock. The socket's folder lets only the user in.
func listen(store state.Store) (net.Listener, error) {
	removeSocket(store)
	path, fits := ownSocket(store)
	if !fits {
		dir, err := os.MkdirTemp("", shortPrefix)
		if err != nil {
			return nil, err
		}
		path = filepath.Join(dir, socketName)
		if err := store.Write(addressName, []byte(path)); err != nil {
			return nil, errors.Join(err, os.Remove(dir))
		}
	}
	listener, err := net.Listen("unix", path)
	if err != nil {
		return nil, brain.NewProblem(brain.ServiceFault, path, "cannot open the socket for commands: "+err.Error(),
			"set RELIC_SYNC_HOME to a folder on a local disk")
	}
	_ = os.Chmod(path, 0o600) // Not every system has modes for sockets.
	return listener, nil
}

func removeSocket(store state.Store) {
	path := address(store)
	_ = os.Remove(path)
	if dir := filepath.Dir(path); dir != store.Path && strings.HasPrefix(filepath.Base(dir), shortPrefix) {
		_ = os.Remove(dir)
	}
	_ = os.Remove(filepath.Join(store.Path, addressName))
}
