// Package branch gives each brain of a shared remote its branch, from which the brain's name can be read back.
// So the remote needs no list of its brains. docs/setup.md states the format, which must stay readable for good.
package branch

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"net/url"
	"strings"
)

const (
	plainFolder  = "refs/heads/brains/"
	sealedFolder = "refs/heads/sealed/"
	// maxSpelling keeps a sealed branch within what forges and file names allow.
	maxSpelling = 96
	// padding is the step in which a sealed branch shows the length of its name.
	padding = 32
)

// Signpost is the one file of a shared remote's default branch. It keeps init from taking the remote for one brain's.
const Signpost = "relic-sync-remote.toml"

// Of returns the ref of the named brain. With a key the name is encrypted. For no name it is "": the default branch.
func Of(name, key string) string {
	switch {
	case name == "":
		return ""
	case key == "":
		return plainFolder + spell(name)
	}
	return sealedFolder + strings.ToLower(encoding().EncodeToString(seal(name, key)))
}

// Name is the reverse of Of. It fails for any ref that Of does not make with this key.
func Name(ref, key string) (name string, found bool) {
	if spelled, isPlain := strings.CutPrefix(ref, plainFolder); isPlain {
		name, _ = url.PathUnescape(strings.NewReplacer("=", "%", "+", "/", "@", ":").Replace(spelled))
	} else if sealed, err := encoding().DecodeString(strings.ToUpper(strings.TrimPrefix(ref, sealedFolder))); err == nil && len(sealed) > aes.BlockSize {
		name = string(bytes.TrimRight(crypt(key, sealed[:aes.BlockSize], sealed[aes.BlockSize:]), "\x00"))
	}
	return name, name != "" && Of(name, key) == ref
}

// IsShared reports whether ref is among the brains of a shared remote.
func IsShared(ref string) bool { return strings.HasPrefix(ref, plainFolder) || IsSealed(ref) }

// IsSealed reports whether ref is among those of an encrypted one.
func IsSealed(ref string) bool { return strings.HasPrefix(ref, sealedFolder) }

// Fit cuts a name that is too long for a branch, and ends it in a sum of the whole.
func Fit(name string) string {
	if len(spell(name)) <= maxSpelling {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	for letters := []rune(name); ; letters = letters[:len(letters)-1] {
		if cut := fmt.Sprintf("%s-%x", string(letters), sum[:6]); len(spell(cut)) <= maxSpelling {
			return cut
		}
	}
}

// spell writes a name in characters that git, forges and every file system take, and that differ in more than case.
func spell(name string) string {
	var spelled []byte
	for i, b := range []byte(name) {
		switch rest := name[i+1:]; {
		case b == '/':
			spelled = append(spelled, '+')
		case b == ':':
			spelled = append(spelled, '@')
		case 'a' <= b && b <= 'z', '0' <= b && b <= '9', b == '-', b == '_',
			b == '.' && i > 0 && rest != "" && rest[0] != '.' && rest != "lock":
			spelled = append(spelled, b)
		default:
			spelled = fmt.Appendf(spelled, "=%02x", b)
		}
	}
	return string(spelled)
}

func encoding() *base32.Encoding { return base32.StdEncoding.WithPadding(base32.NoPadding) }

// seal is the SIV construction: every laptop must make the same branch of one name, which age cannot do.
func seal(name, key string) []byte {
	padded := append([]byte(name), make([]byte, -len(name)&(padding-1))...)
	iv := mac(mac([]byte(key), []byte("relic-sync branch iv")), padded)[:aes.BlockSize]
	return append(iv, crypt(key, iv, padded)...)
}

func crypt(key string, iv, text []byte) []byte {
	block, _ := aes.NewCipher(mac([]byte(key), []byte("relic-sync branch name"))) // It fails only for a key of another size.
	result := make([]byte, len(text))
	cipher.NewCTR(block, iv).XORKeyStream(result, text)
	return result
}

func mac(key, text []byte) []byte {
	sum := hmac.New(sha256.New, key)
	sum.Write(text)
	return sum.Sum(nil)
}
