package gitstore

// These tests show why a job is not go-git's. When one fails, go-git may be able to take that job.

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/objfile"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/storer"
	"github.com/go-git/go-git/v5/plumbing/transport"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"
	"github.com/go-git/go-git/v5/plumbing/transport/server"
	gitssh "github.com/go-git/go-git/v5/plumbing/transport/ssh"
	"github.com/go-git/go-git/v5/storage/memory"
	"github.com/relic-sync/relic-sync/gitstore/internal/odb"
	"github.com/relic-sync/relic-sync/gitstore/internal/pack"
	"github.com/relic-sync/relic-sync/internal/dev/gittest"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/ssh"
)

// ourStorer lets go-git read our objects.
type ourStorer struct {
	storer.EncodedObjectStorer
	db *odb.DB
}

func (l laptop) storer() ourStorer { return ourStorer{db: l.objects.Bulk()} }

func (s ourStorer) EncodedObject(_ plumbing.ObjectType, id plumbing.Hash) (plumbing.EncodedObject, error) {
	kind, err := s.db.Kind(brain.ID(id))
	if err != nil {
		return nil, plumbing.ErrObjectNotFound
	}
	var encoded plumbing.MemoryObject
	encoded.SetType(kind)
	_, err = encoded.Write(must(s.db.Read(brain.ID(id), kind, limitParsed)))
	return &encoded, err
}

func pushRequest(old, next brain.ID) *packp.ReferenceUpdateRequest {
	request := packp.NewReferenceUpdateRequest()
	request.Commands = []*packp.Command{{Name: Branch, Old: plumbing.Hash(old), New: plumbing.Hash(next)}}
	return request
}

func TestGoGitStorageLosesCommits(t *testing.T) {
	a := realLaptop(t)
	first := a.save(texts{"a": "1"})
	repo := must(git.PlainOpen(a.path))
	require.NoError(t, repo.Storer.PackRefs())
	second := a.save(texts{"a": "2"})

	require.NoError(t, os.Truncate(filepath.Join(a.path, Branch), 0))
	assert.Equal(t, plumbing.Hash(first), must(repo.Head()).Hash(), "an emptied ref reads as an older value")

	gittest.WriteFile(t, filepath.Join(a.path, Branch+".lock"), "")
	require.NoError(t, repo.Storer.SetReference(plumbing.NewHashReference(Branch, plumbing.Hash(second))), "git's lock is ignored")

	end := must(transport.NewEndpoint("/hub"))
	session := must(server.NewServer(server.MapLoader{end.String(): repo.Storer}).NewReceivePackSession(end, nil))
	must(session.ReceivePack(t.Context(), pushRequest(brain.ID{1}, first)))
	assert.Equal(t, first, a.head(), "a push that lost a race wins")
}

func TestGoGitRepackDropsObjects(t *testing.T) {
	a := realLaptop(t)
	a.save(texts{"a": "1"})
	fetched := must(stageCommit(a.Repo, manyTexts(1, odb.MaxLoose, 10)))
	require.NoError(t, a.Flush(fetched))
	require.NoError(t, must(git.PlainOpen(a.path)).RepackObjects(&git.RepackConfig{}))
	_, err := must(git.PlainOpen(a.path)).CommitObject(plumbing.Hash(fetched))
	require.ErrorIs(t, err, plumbing.ErrObjectNotFound, "a commit whose ref was about to move is gone")
}

func TestGoGitDiffTakesDamageForDeletion(t *testing.T) {
	a := memoryLaptop(t)
	intact := rawEntry("100644", "b", must(a.PutBlob([]byte("1"))))
	tree := func(id brain.ID) *object.Tree { return must(object.GetTree(a.storer(), plumbing.Hash(id))) }
	changes := must(object.DiffTree(tree(a.rawTree(intact)), tree(a.rawTree(rawEntry("40000", "a", brain.ID{1}), intact))))
	assert.Equal(t, "[<Action: Delete, Path: b>]", changes.String())
}

func TestGoGitMisreadsOddTrees(t *testing.T) {
	a := memoryLaptop(t)
	blob := must(a.PutBlob([]byte("1")))
	_, err := object.GetTree(a.storer(), plumbing.Hash(a.rawTree(rawEntry("100644", "", blob), rawEntry("100644", "sound", blob))))
	assert.Error(t, err, "one bad entry takes the sound ones with it")
	tree := must(object.GetTree(a.storer(), plumbing.Hash(a.rawTree(rawEntry("100654", "plain", blob)))))
	assert.Equal(t, filemode.Executable, tree.Entries[0].Mode)
}

// mutePush is a server that answers a push with nothing.
func mutePush(t *testing.T) string {
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Type", "application/x-git-receive-pack-result")
	}))
	t.Cleanup(web.Close)
	return web.URL
}

func goGitPush(t *testing.T, data []byte) error {
	request := pushRequest(brain.ID{}, brain.ID{1})
	request.Packfile = io.NopCloser(bytes.NewReader(data))
	session := must(githttp.NewClient(&http.Client{}).NewReceivePackSession(must(transport.NewEndpoint(mutePush(t))), nil))
	_, err := session.ReceivePack(t.Context(), request)
	return err
}

func TestGoGitHTTPTakesSilenceForSuccess(t *testing.T) { require.NoError(t, goGitPush(t, nil)) }

func TestGoGitSSHWaitsForEver(t *testing.T) {
	gitssh.DefaultSSHConfig = nil
	silent, done := gittest.Listen(t), make(chan error, 1)
	go func() {
		config := &ssh.ClientConfig{Timeout: time.Second, HostKeyCallback: ssh.FixedHostKey(nil)}
		login := &gitssh.Password{HostKeyCallbackHelper: gitssh.HostKeyCallbackHelper{HostKeyCallback: config.HostKeyCallback}}
		_, err := gitssh.NewClient(config).NewUploadPackSession(must(transport.NewEndpoint(fmt.Sprintf("ssh://%s/b", silent.Addr()))), login)
		done <- err
	}()
	select {
	case err := <-done:
		require.Fail(t, "it gave up", "%v", err)
	case <-time.After(1500 * time.Millisecond):
	}
}

func TestGoGitQuotesCredentials(t *testing.T) {
	_, err := transport.NewEndpoint("https://me:sesame@hub.test:port/b")
	require.ErrorContains(t, err, "sesame")
}

func allocatedBy(work func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

func TestGoGitHoldsWhatWeStream(t *testing.T) {
	const size = 16 << 20 // a blob may be 4 GiB, and a push larger
	large := pack.Object{Kind: pack.Blob, Data: bytes.Repeat([]byte("x"), size)}
	var packed bytes.Buffer
	require.NoError(t, pack.WriteStream(&packed, 1, func(w *pack.Writer) error {
		_, err := w.Add(large.ID(), large, pack.Fast)
		return err
	}))
	noHeader := pack.Deflate(pack.Fast, large.Data)
	for name, theirs := range map[string]func(){
		"parser": func() { must(must(packfile.NewParser(packfile.NewScanner(bytes.NewReader(packed.Bytes())))).Parse()) },
		"storage": func() {
			require.NoError(t, packfile.UpdateObjectStorage(memory.NewStorage(), bytes.NewReader(packed.Bytes())))
		},
		"objfile": func() { _, _, _ = must(objfile.NewReader(bytes.NewReader(noHeader))).Header() },
		"push":    func() { require.NoError(t, goGitPush(t, large.Data)) },
	} {
		assert.GreaterOrEqual(t, allocatedBy(theirs), size, name)
	}
	a := realLaptop(t)
	assert.Less(t, allocatedBy(func() { require.NoError(t, a.readPack(t.Context(), &packed, nil)) }), size/4)
}

func TestEntryThatOnlyGoGitCanInflateIsRefused(t *testing.T) {
	// go-git inflates after a buffer of earlier bytes, so it lets a stream copy from before its own start.
	text := []byte(strings.Repeat("\x00", 300))
	var stream bytes.Buffer
	z := must(zlib.NewWriterLevelDict(&stream, zlib.BestCompression, text))
	must(z.Write(text))
	require.NoError(t, z.Close())
	const headerAndDictionaryID = 6
	forged := pack.Object{Kind: pack.Blob, Data: text, Deflated: append([]byte{0x78, 0x01}, stream.Bytes()[headerAndDictionaryID:]...)}
	var packed bytes.Buffer
	require.NoError(t, pack.WriteStream(&packed, 1, func(w *pack.Writer) error {
		_, err := w.Add(forged.ID(), forged, pack.Fast)
		return err
	}))
	require.ErrorIs(t, memoryLaptop(t).readPack(t.Context(), &packed, nil), errUnusablePack)
}
