package control

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"io"
	"net"
	"time"

	"github.com/relic-sync/relic-sync/internal/store/state"
)

const (
	portName = "socket.port"
	// mostUnproven bounds the descriptors that other users' connections can take from the guard.
	mostUnproven = 16

	asCommand, asService = "command", "service"
)

var errStranger = errors.New("the other end does not know the secret in " + portName)

// port stands in for the socket on a system without one. Any user can connect to it, or take it once the service has
// ended, so before a word is said each end proves that it can read the state folder.
type port struct {
	Number int `json:"port"`
	// Secret is new for each listener.
	Secret string `json:"secret"`
}

func loopback(number int) *net.TCPAddr { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: number} }

func listenOnPort(store state.Store) (*endpoint, error) {
	listener, err := net.ListenTCP("tcp4", loopback(0))
	if err != nil {
		return nil, err
	}
	opened := &endpoint{Listener: listener, port: &port{listener.Addr().(*net.TCPAddr).Port, rand.Text()}}
	where, _ := json.Marshal(opened.port) // It is a number and a string.
	return opened.announce(store, portName, where)
}

func readPort(store state.Store) (p port, found bool) {
	where, err := store.Read(portName)
	found = err == nil && json.Unmarshal(where, &p) == nil && p.Secret != ""
	return p, found
}

func (p port) dial() (net.Conn, error) {
	conn, err := net.DialTimeout("tcp4", loopback(p.Number).String(), time.Second)
	if err != nil {
		return nil, err
	}
	if err := p.greet(conn, asCommand); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

// greet swaps challenges, and then proofs: the command's first, so that a stranger who calls gets only random bytes.
func (p port) greet(conn net.Conn, role string) error {
	_ = conn.SetDeadline(time.Now().Add(reportTimeout))
	defer func() { _ = conn.SetDeadline(time.Time{}) }()
	var ours, theirs [sha256.Size]byte
	rand.Read(ours[:])
	if _, err := conn.Write(ours[:]); err != nil {
		return err
	}
	if _, err := io.ReadFull(conn, theirs[:]); err != nil {
		return err
	}
	for _, prover := range []string{asCommand, asService} {
		var given [sha256.Size]byte
		if prover == role {
			if _, err := conn.Write(p.proof(prover, conn.LocalAddr(), theirs)); err != nil {
				return err
			}
		} else if _, err := io.ReadFull(conn, given[:]); err != nil {
			return err
		} else if !hmac.Equal(given[:], p.proof(prover, conn.RemoteAddr(), ours)) {
			return errStranger
		}
	}
	return nil
}

// proof covers the prover's address, so that it is worthless on any other connection.
func (p port) proof(prover string, from net.Addr, challenge [sha256.Size]byte) []byte {
	mac := hmac.New(sha256.New, []byte(p.Secret))
	mac.Write(append(challenge[:], prover+" "+from.String()...))
	return mac.Sum(nil)
}
