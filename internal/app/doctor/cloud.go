package doctor

import (
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// clouds knows each service's top folder by its name, or by a marker in it.
var clouds = []struct {
	service string
	name    *regexp.Regexp
	markers []string
}{
	{"Dropbox", regexp.MustCompile(`^Dropbox($| \(|-[A-Z])`), []string{".dropbox.cache"}},
	{"iCloud", regexp.MustCompile(`^(Mobile Documents|iCloud ?Drive)$`), nil},
	{"OneDrive", regexp.MustCompile(`^OneDrive($| - |-)`), nil},
	{"Google Drive", regexp.MustCompile(`^(Google ?Drive($|-)|My Drive$)`), []string{".tmp.drivedownload", ".shortcut-targets-by-id"}},
	{"Syncthing", nil, []string{".stfolder"}},
}

// cloudService names the service that syncs the folder, or is "".
func cloudService(folder string) string {
	for dir := range upwards(disk.Resolve(folder)) {
		marked := func(marker string) bool { return exists(filepath.Join(dir, marker)) }
		for _, cloud := range clouds {
			if cloud.name != nil && cloud.name.MatchString(filepath.Base(dir)) || slices.ContainsFunc(cloud.markers, marked) {
				return cloud.service
			}
		}
	}
	return ""
}

// upwards yields a folder and each one above it.
func upwards(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(dir) && dir != filepath.Dir(dir) {
			dir = filepath.Dir(dir)
		}
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
