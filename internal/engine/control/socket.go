package control

import (
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/relic-sync/relic-sync/internal/store/state"
)

const (
	socketName = "socket"
	// addressName holds the socket's path when the state folder cannot hold the socket.
	addressName   = "socket.address"
	maxSocketPath = 100
	shortPrefix   = "relic-sync-"
)

// listenUnix is a variable so that tests can imitate a disk or a system without such sockets.
var listenUnix = func(path string) (net.Listener, error) { return net.Listen("unix", path) }

// address is where the service listens, or did, unless that is a port.
func address(store state.Store) string {
	if elsewhere, _ := store.Read(addressName); len(elsewhere) > 0 {
		return string(elsewhere)
	}
	return filepath.Join(store.Path, socketName)
}

func dial(store state.Store) (net.Conn, error) {
	conn, err := net.DialTimeout("unix", address(store), time.Second)
	if err != nil {
		if port, found := readPort(store); found {
			return port.dial()
		}
	}
	return conn, err
}

func hasSocket(store state.Store) bool {
	return slices.ContainsFunc([]string{socketName, addressName, portName}, func(name string) bool {
		return exists(filepath.Join(store.Path, name))
	})
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// tryLock also clears away the socket of a service that was killed, so that whoever waits takes no command for a service.
func tryLock(store state.Store) (unlock func(), err error) {
	if unlock, err = store.TryLock(); unlock != nil && hasSocket(store) {
		removeSocket(store)
	}
	return unlock, err
}

// endpoint is a place at which commands find the service.
type endpoint struct {
	net.Listener
	// files lead commands to it, and are removed in this order.
	files []string
	// port is set if anybody can connect.
	port *port
}

func (e *endpoint) isFindable() bool {
	return !slices.ContainsFunc(e.files, func(path string) bool { return !exists(path) })
}

func (e *endpoint) close() {
	_ = e.Close()
	for _, path := range e.files {
		_ = os.Remove(path)
	}
}

// listen is for the holder of the lock. The first release's commands know only the first two ways.
func listen(store state.Store) (opened *endpoint, err error) {
	removeSocket(store)
	for _, way := range []func(state.Store) (*endpoint, error){listenInState, listenInTemp, listenOnPort} {
		if opened, err = way(store); err == nil {
			break
		}
	}
	return opened, err
}

func listenInState(store state.Store) (*endpoint, error) { return listenIn(store.Path) }

func listenInTemp(store state.Store) (*endpoint, error) {
	dir, err := os.MkdirTemp("", shortPrefix)
	if err != nil {
		return nil, err
	}
	opened, err := listenIn(dir)
	if err != nil {
		return nil, errors.Join(err, os.Remove(dir))
	}
	opened.files = append(opened.files, dir)
	return opened.announce(store, addressName, []byte(opened.files[0]))
}

// listenIn needs a folder that lets only the user in.
func listenIn(dir string) (*endpoint, error) {
	path := filepath.Join(dir, socketName)
	if len(path) > maxSocketPath {
		return nil, errors.New(path + " is too long for a socket")
	}
	listener, err := listenUnix(path)
	if err != nil {
		_ = os.Remove(path) // Some disks leave a plain file.
		return nil, err
	}
	_ = os.Chmod(path, 0o600) // Not every system has modes for sockets.
	return &endpoint{Listener: listener, files: []string{path}}, nil
}

// announce writes the file of the state folder that says where the endpoint is.
func (e *endpoint) announce(store state.Store, name string, where []byte) (*endpoint, error) {
	e.files = append(e.files, filepath.Join(store.Path, name))
	if err := store.Write(name, where); err != nil {
		e.close()
		return nil, err
	}
	return e, nil
}

func removeSocket(store state.Store) {
	path := address(store)
	_ = os.Remove(path)
	if dir := filepath.Dir(path); dir != store.Path && strings.HasPrefix(filepath.Base(dir), shortPrefix) {
		_ = os.Remove(dir)
	}
	_ = os.Remove(filepath.Join(store.Path, addressName))
	_ = os.Remove(filepath.Join(store.Path, portName))
}
