package bundle

import (
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// ReadFolder checks a folder and lists its files. One bad member refuses all of it. dir must stay open.
func ReadFolder(dir disk.Dir, rules *profile.Rules, progress brain.Progress) (*Source, error) {
	members, err := listFolder(dir, ".", rules, nil)
	if err != nil {
		return nil, err
	}
	return newSource(members, rules, progress)
}

// listFolder adds what is below folder to members. An ignored folder is one member, and is not entered.
func listFolder(dir disk.Dir, folder string, rules *profile.Rules, members []member) ([]member, error) {
	infos, err := dir.ReadDir(folder)
	if err != nil {
		return nil, fmt.Errorf("%q cannot be read: %w", folder, err)
	}
	for _, info := range infos {
		name := path.Join(folder, info.Name)
		m := member{name: name, path: name, mode: info.Mode, size: uint64(info.Size)}
		m.open = func() (io.ReadCloser, error) { return dir.Open(name) }
		switch {
		case strings.HasPrefix(info.Name, ".") && strings.HasSuffix(info.Name, ".icloud"):
			return nil, m.refuse("stands for a file that is only in iCloud", "download it and try again")
		case len(members) == brain.MaxFiles:
			return nil, errTooMany
		case info.Mode.IsDir() && rules.Local(name, true) == "" && brain.CheckPath(name) == nil:
			if members, err = listFolder(dir, name, rules, members); err != nil {
				return nil, err
			}
		default:
			members = append(members, m)
		}
	}
	return members, nil
}
