package gitstore

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/relic-sync/relic-sync/gitstore/internal/transport"
)

// Address is a remote's location, as parsed from what the user typed.
type Address struct {
	// URL is free of credentials, and absolute if it is a path. Token is what the typed URL carried.
	URL, Token string
}

// ParseAddress resolves a relative path against the working folder, and refuses what is no supported remote.
// A file URL becomes a path. Its errors hold no credential.
func ParseAddress(typed string) (Address, error) {
	typed = strings.TrimSpace(typed)
	if typed == "" || strings.ContainsFunc(typed, unicode.IsControl) {
		return Address{}, errors.New("the remote's address is empty or holds a control character: give a folder, or an SSH or HTTPS address")
	}
	if transport.IsNetwork(typed) {
		endpoint, err := transport.Parse(typed)
		return Address{URL: endpoint.URL, Token: endpoint.Token}, err
	}
	path, err := typedPath(typed)
	if err != nil {
		return Address{}, err
	}
	if path, err = filepath.Abs(path); err != nil {
		return Address{}, fmt.Errorf("cannot tell the working folder (%w): give the remote's full path", err)
	}
	return Address{URL: path}, nil
}

func typedPath(typed string) (string, error) {
	const scheme = "file://"
	if len(typed) >= len(scheme) && strings.EqualFold(typed[:len(scheme)], scheme) {
		return fileURLPath(typed[len(scheme):])
	}
	// A shell leaves the tilde of --remote=~/hub alone.
	if typed == "~" || strings.HasPrefix(filepath.ToSlash(typed), "~/") {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("cannot tell the home folder (%w): give the remote's full path", err)
		}
		return filepath.Join(home, typed[1:]), nil
	}
	return typed, nil
}

func fileURLPath(rest string) (string, error) {
	path := strings.TrimPrefix(rest, "localhost")
	if plain, err := url.PathUnescape(path); err == nil {
		path = plain
	}
	if drive := strings.TrimPrefix(path, "/"); filepath.VolumeName(drive) != "" {
		return drive, nil
	}
	if !strings.HasPrefix(path, "/") {
		return "", errors.New("a file address needs three slashes and a full path, as in file:///mnt/usb/brain.git")
	}
	return path, nil
}
