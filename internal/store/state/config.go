package state

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

const (
	configName = "config.toml"
	// formatVersion covers the whole state folder, the private refs of its repository included.
	formatVersion = 1
	// sharedFormat is that of a brain on a shared remote, so that the first release says "upgrade", not "remove that setting".
	sharedFormat = 2
)

// Config is this machine's settings for one brain.
type Config struct {
	Format int    `toml:"format"`
	Brain  string `toml:"brain"`
	// MovedFrom is where the brain was before, which an installed service may still name.
	MovedFrom     string `toml:"moved_from,omitempty"`
	Machine       string `toml:"machine" comment:"This laptop's name in the history."`
	Notifications bool   `toml:"notifications" comment:"Desktop notifications. Restart the service after a change."`
	// Adopted is set once there is a commit. From then on a missing history is damage, not a fresh start.
	Adopted bool `toml:"adopted"`
	// AllowedSecrets holds the fingerprints of credentials that the owner lets through.
	AllowedSecrets []string `toml:"allowed_secrets,omitempty"`
	Remotes        []Remote `toml:"remote,omitempty"`
}

// Remote is a configured remote. Its URL holds no credential.
type Remote struct {
	Name string `toml:"name"`
	URL  string `toml:"url"`
	// Key names the file, in the state folder, with the remote's age identity.
	Key string `toml:"key,omitempty"`
	// Brain is this brain's name on a remote that holds several. Without one it is on the default branch.
	Brain string `toml:"brain,omitempty"`
}

// Encrypted reports whether the remote is given ciphertext only.
func (r Remote) Encrypted() bool { return r.Key != "" }

// Remote finds a remote by name.
func (c Config) Remote(name string) (Remote, bool) {
	for _, remote := range c.Remotes {
		if remote.Name == name {
			return remote, true
		}
	}
	return Remote{}, false
}

// HasPlainRemote reports whether any remote can read what it is sent.
func (c Config) HasPlainRemote() bool {
	return slices.ContainsFunc(c.Remotes, func(remote Remote) bool { return !remote.Encrypted() })
}

// Allow lets the credentials with these fingerprints through.
func (c *Config) Allow(fingerprints []string) {
	c.AllowedSecrets = slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.AllowedSecrets, fingerprints))))
}

// remoteName leaves the length to its caller: with a count, the pattern alone takes 1.5 MB.
var remoteName = regexp.MustCompile(`^[\pL\pN][\pL\pN_-]*$`)

// CheckRemoteName refuses a name that could not be part of a file name or a ref.
func CheckRemoteName(name string) error {
	if !remoteName.MatchString(name) || utf8.RuneCountInString(name) > 40 {
		return brain.Refuse("", fmt.Sprintf("%q cannot name a remote", name),
			"use up to 40 letters, digits, - and _, such as origin or usb")
	}
	return nil
}

// ConfigPath is the path of config.toml.
func (s Store) ConfigPath() string { return filepath.Join(s.Path, configName) }

// Config reads config.toml.
func (s Store) Config() (Config, error) {
	data, err := s.Read(configName)
	if err != nil {
		return Config{}, fmt.Errorf("cannot read %s: %w", s.ConfigPath(), err)
	}
	config := Config{Notifications: true}
	if err := decode(s.ConfigPath(), data, &config, &config.Format); err != nil {
		return Config{}, err
	}
	if config.Format == 0 || config.Brain == "" {
		return Config{}, badFile(s.ConfigPath(), "it lacks its format or its brain", fmt.Sprintf("put back the lines format = %d and brain = 'FOLDER'", formatVersion))
	}
	for _, remote := range config.Remotes {
		if err := CheckRemoteName(remote.Name); err != nil {
			return Config{}, fmt.Errorf("%s: %w", s.ConfigPath(), err)
		}
	}
	return config, nil
}

// decode reads the settings file at path. format points into settings.
func decode[T Config | Setup](path string, data []byte, settings *T, format *int) error {
	err := toml.NewDecoder(bytes.NewReader(text.TrimBOM(data))).DisallowUnknownFields().Decode(settings)
	if *format > sharedFormat {
		return badFile(path, fmt.Sprintf("it has format %d, from a newer relic-sync", *format), "upgrade this one")
	}
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return badFile(path, fmt.Sprintf("line %d: there is no setting %q", line, strings.Join(unknown.Errors[0].Key(), ".")), "correct or remove it")
	}
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return badFile(path, fmt.Sprintf("line %d: %v", line, err), "correct that line")
	}
	if err != nil {
		return badFile(path, err.Error(), "correct the file")
	}
	return nil
}

func badFile(path, cause, cure string) error {
	return brain.NewProblem(brain.BadState, path, path+": "+cause, cure)
}

// SaveConfig durably writes config.toml. Only the holder of the lock calls it.
func (s Store) SaveConfig(config Config) error {
	config.Format = formatVersion
	if slices.ContainsFunc(config.Remotes, func(remote Remote) bool { return remote.Brain != "" }) {
		config.Format = sharedFormat
	}
	data, err := toml.Marshal(config)
	if err != nil {
		return err
	}
	return s.Write(configName, data)
}

// Settings is the config in force. Any goroutine may read it.
type Settings struct {
	store   Store
	current atomic.Pointer[Config]
}

// NewSettings starts with config in force.
func NewSettings(store Store, config Config) *Settings {
	s := &Settings{store: store}
	s.current.Store(&config)
	return s
}

// Get returns the config, which must not be modified. It is the same pointer until the next Change.
func (s *Settings) Get() *Config { return s.current.Load() }

// Change edits the config as it is on disk, so that what the user typed there meanwhile stays. Only the writer calls it.
func (s *Settings) Change(edit func(*Config)) error {
	config, err := s.store.Config()
	if err != nil {
		return err
	}
	edit(&config)
	if err := s.store.SaveConfig(config); err != nil {
		return err
	}
	s.current.Store(&config)
	return nil
}
