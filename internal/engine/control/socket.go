package control

import (
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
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

// unreachableAfter is how long a service may refuse calls, as one that is starting or stopping does.
var unreachableAfter = 3 * time.Second

// dialer calls the service for a command that finds the lock held.
type dialer struct {
	store        state.Store
	failingSince time.Time
}

// dial returns neither a connection nor an error while the lock is worth waiting for. A service never gives it up, so
// one that cannot be reached, as from a sandbox, is an error.
func (d *dialer) dial() (net.Conn, error) {
	conn, err := dial(d.store)
	switch {
	case err == nil || !hasSocket(d.store):
		d.failingSince = time.Time{}
	case d.failingSince.IsZero():
		d.failingSince = time.Now()
	case time.Since(d.failingSince) > unreachableAfter:
		return nil, brain.NewProblem(brain.ServiceFault, d.store.Brain,
			"the service for "+d.store.Brain+" is running, but cannot be reached from here ("+err.Error()+")",
			"it goes on guarding and syncing; if this is an agent's sandbox, run the command outside it")
	}
	return conn, nil
}

func hasSocket(store state.Store) bool {
	return slices.ContainsFunc([]string{socketName, addressName}, func(name string) bool {
		_, err := os.Lstat(filepath.Join(store.Path, name))
		return err == nil
	})
}

// tryLock also clears away the socket of a service that was killed, so that whoever waits takes no command for a service.
func tryLock(store state.Store) (unlock func(), err error) {
	if unlock, err = store.TryLock(); unlock != nil && hasSocket(store) {
		removeSocket(store)
	}
	return unlock, err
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
