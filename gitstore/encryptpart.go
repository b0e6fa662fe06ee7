package gitstore

import (
	"bytes"
	"crypto/subtle"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"filippo.io/age"
	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// The format of an encrypted remote, which docs/encryption.md states. It must stay readable for good.
const (
	sealedFile    = "pack.age"
	sealedMagic   = "relic-sync"
	sealedVersion = 1
)

var (
	errWrongKey = brain.NewProblem(brain.RemoteRefused, "", "the key does not open this encrypted remote",
		"run `relic-sync key show` on a laptop that syncs with it, save the output in a file, and give that with --key-file "+
			"(if this key worked before, the remote was altered or replaced)")
	errNewerSeal = brain.NewProblem(brain.RemoteRefused, "", "the encrypted remote was written by a newer relic-sync", "upgrade this one")
)

// errAltered is for a remote that the host, or someone with access to it, has changed.
func errAltered(outer brain.ID, finding string) error {
	return brain.NewProblem(brain.RemoteRefused, "",
		fmt.Sprintf("the encrypted remote has been altered or damaged: its commit %s %s; the brain here is untouched", outer.Short(), finding),
		"put the remote's branch back as it was, or empty the repository, and the next sync fills it again")
}

// part is the plaintext of one outer commit: a pack, or a piece of one.
type part struct {
	parent brain.ID // the outer commit that this one follows, which binds it to the whole chain before it
	tip    brain.ID // the real branch once the whole pack is read
	number int      // from 1
	last   bool
	data   []byte
}

func (k sealKey) seal(p part) ([]byte, error) {
	var sealed bytes.Buffer
	sealed.Grow(len(p.data) + len(p.data)/1000 + 1000)
	plain, err := age.Encrypt(&sealed, k.identity.Recipient())
	if err != nil {
		return nil, err
	}
	end := "more"
	if p.last {
		end = "last"
	}
	if _, err := fmt.Fprintln(plain, sealedMagic, sealedVersion, p.parent, p.tip, p.number, end, k.proof); err != nil {
		return nil, err
	}
	if _, err := plain.Write(p.data); err != nil {
		return nil, err
	}
	err = plain.Close()
	return sealed.Bytes(), err
}

// open decrypts and authenticates the whole file of an outer commit.
func (k sealKey) open(outer brain.ID, sealed []byte) (part, error) {
	var (
		plain    bytes.Buffer
		otherKey *age.NoIdentityMatchError
	)
	reader, err := age.Decrypt(bytes.NewReader(sealed), k.identity)
	if errors.As(err, &otherKey) {
		return part{}, errWrongKey
	}
	if err == nil {
		plain.Grow(len(sealed) + bytes.MinRead)
		_, err = plain.ReadFrom(reader)
	}
	if err != nil {
		return part{}, errAltered(outer, "does not decrypt")
	}
	header, data, _ := bytes.Cut(plain.Bytes(), []byte("\n"))
	fields := strings.SplitN(string(header), " ", 7)
	if len(fields) > 1 && fields[0] == sealedMagic && fields[1] != strconv.Itoa(sealedVersion) {
		return part{}, errNewerSeal
	}
	if len(fields) != 7 || subtle.ConstantTimeCompare([]byte(fields[6]), []byte(k.proof)) != 1 {
		return part{}, errAltered(outer, "was not written with the key")
	}
	parent, parentErr := brain.ParseID(fields[2])
	tip, tipErr := brain.ParseID(fields[3])
	number, numberErr := strconv.Atoi(fields[4])
	if errors.Join(parentErr, tipErr, numberErr) != nil {
		return part{}, errAltered(outer, "has an unreadable header")
	}
	return part{parent: parent, tip: tip, number: number, last: fields[5] == "last", data: data}, nil
}
