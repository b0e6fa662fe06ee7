package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func fakeCheckout(t *testing.T) release {
	t.Chdir(t.TempDir())
	require.NoError(t, os.CopyFS(".", fstest.MapFS{"LICENSE": {}, "README.md": {}, "docs/service.md": {}}))
	return release{version: "v1.2.3", out: "dist", compile: func(version, goos, goarch string) ([]byte, error) {
		return []byte(version + " " + goos + " " + goarch), nil
	}}
}

func built(t *testing.T, name string) []byte {
	data, err := os.ReadFile(filepath.Join("dist", name))
	require.NoError(t, err)
	return data
}

func TestArchivesHoldTheProgramAndMatchTheirChecksums(t *testing.T) {
	require.NoError(t, fakeCheckout(t).build([]string{"linux/arm64", "windows/amd64"}))
	const linux, windows = "relic-sync_v1.2.3_linux_arm64", "relic-sync_v1.2.3_windows_amd64"
	tarball, zipfile := built(t, linux+".tar.gz"), built(t, windows+".zip")
	require.Equal(t, fmt.Sprintf("%x  %s.tar.gz\n%x  %s.zip\n", sha256.Sum256(tarball), linux, sha256.Sum256(zipfile), windows),
		string(built(t, checksumsName)))

	unzipped, err := gzip.NewReader(bytes.NewReader(tarball))
	require.NoError(t, err)
	members := tar.NewReader(unzipped)
	header, err := members.Next()
	require.NoError(t, err)
	require.Equal(t, linux+"/relic-sync", header.Name)
	require.EqualValues(t, 0o755, header.Mode)
	binary, err := io.ReadAll(members)
	require.NoError(t, err)
	require.Equal(t, "v1.2.3 linux arm64", string(binary))

	files, err := zip.NewReader(bytes.NewReader(zipfile), int64(len(zipfile)))
	require.NoError(t, err)
	binary, err = fs.ReadFile(files, windows+"/relic-sync.exe")
	require.NoError(t, err)
	require.Equal(t, "v1.2.3 windows amd64", string(binary))
	require.NoError(t, fstest.TestFS(files, windows+"/LICENSE", windows+"/docs/service.md"))
}

func TestLaterBuildGivesTheSameBytes(t *testing.T) {
	r := fakeCheckout(t)
	synctest.Test(t, func(t *testing.T) {
		require.NoError(t, r.build(allTargets))
		first := built(t, checksumsName)
		time.Sleep(1000 * time.Hour)
		require.NoError(t, os.Chtimes("README.md", time.Now(), time.Now()))
		require.NoError(t, r.build(allTargets))
		require.Equal(t, first, built(t, checksumsName))
	})
}

func TestBadInputBuildsNothing(t *testing.T) {
	r := fakeCheckout(t)
	require.ErrorContains(t, r.build([]string{"linux/amd64", "linux"}), "is not a target")
	require.NoError(t, os.Remove("LICENSE"))
	require.ErrorContains(t, r.build(allTargets), "top of the checkout")
	r.version = "../v1 -X x=y"
	require.ErrorContains(t, r.build(allTargets), "is not a version")
	require.NoDirExists(t, "dist")
}
