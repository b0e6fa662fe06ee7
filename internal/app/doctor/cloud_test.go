package doctor

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCloudService(t *testing.T) {
	root := t.TempDir()
	save(t, filepath.Join(root, "renamed", ".dropbox.cache", "x"), "")
	for folder, want := range map[string]string{
		"Dropbox (Work)": "Dropbox", "renamed/deep": "Dropbox", "Library/Mobile Documents/com~apple~CloudDocs": "iCloud",
		"OneDrive - Firm": "OneDrive", "Library/CloudStorage/GoogleDrive-me": "Google Drive", "Dropboxes": "", "relic": "",
	} {
		assert.Equal(t, want, cloudService(filepath.Join(root, folder, "brain")), folder)
	}
}
