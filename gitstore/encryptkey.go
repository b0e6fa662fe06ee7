package gitstore

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"regexp"
	"slices"

	"filippo.io/age"
)

var keyPattern = regexp.MustCompile(`AGE-SECRET-KEY-1[0-9A-Z]+`)

// NewKey makes an age identity.
func NewKey() (string, error) {
	identity, err := age.GenerateX25519Identity()
	if err != nil {
		return "", err
	}
	return identity.String(), nil
}

// ParseKey finds the identity in the text of a key file. Its errors quote nothing of the file.
func ParseKey(file []byte) (string, error) {
	const cure = "save the output of `relic-sync key show`, run on a laptop that has the key, and use that file"
	// Without its zero bytes, the UTF-16 that PowerShell's > writes is ASCII.
	text := bytes.ToUpper(bytes.ReplaceAll(file, []byte{0}, nil))
	found := slices.Compact(keyPattern.FindAllString(string(text), -1))
	if len(found) == 0 {
		return "", errors.New("it holds no key (a line that starts with AGE-SECRET-KEY-1): " + cure)
	}
	if len(found) > 1 {
		return "", errors.New("it holds several keys: " + cure)
	}
	if _, err := age.ParseX25519Identity(found[0]); err != nil {
		return "", errors.New("the key is mistyped or cut short: " + cure)
	}
	return found[0], nil
}

// sealKey is an identity ready for use.
type sealKey struct {
	identity *age.X25519Identity
	// proof goes inside every part. age lets whoever knows the public recipient encrypt, but only the holder
	// of the identity can know this. It covers the branch, so that a host cannot serve one brain in place of another.
	proof string
}

func newSealKey(text, branch string) (sealKey, error) {
	text, err := ParseKey([]byte(text))
	if err != nil {
		return sealKey{}, err
	}
	identity, err := age.ParseX25519Identity(text)
	sum := sha256.Sum256([]byte("relic-sync " + text + branch))
	return sealKey{identity: identity, proof: hex.EncodeToString(sum[:])}, err
}
