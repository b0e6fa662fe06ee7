package transport

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"
)

const checkNetwork = "check the network and any VPN or proxy, then sync again"

var (
	errSilent = errors.New("the server did not answer in time: " + checkNetwork)
	errCutOff = errors.New("the connection broke off: " + checkNetwork)
	errNotGit = errors.New("the answer did not come from a git server: " +
		"if this network has a sign-in page, open it in a browser; otherwise check the remote's address")
	errSHA256 = errors.New("the remote is a SHA-256 repository, which relic-sync cannot use: " +
		"make it anew with `git init --bare --object-format=sha1`")
	errShallow = errors.New("the remote is a shallow clone and lacks its older history: " +
		"run `git fetch --unshallow` in it, or use a new, empty repository")
)

func errNoSuchHost(host string) error {
	return fmt.Errorf("cannot look up %s: this machine is offline or the name is misspelt; check the network and the remote's address", host)
}

func errUnreachable(host string) error {
	return fmt.Errorf("cannot reach %s: this machine seems to be offline; %s", host, checkNetwork)
}

func errConnectionRefused(host string) error {
	return fmt.Errorf("%s refused the connection: check that the server is running, and the port in the remote's address", host)
}

// serverError is a failure that the server reported in its own words.
func serverError(quoted string) error {
	return fmt.Errorf("the server says %s: check the repository and your access to it", quoted)
}

var (
	escapeSequence = regexp.MustCompile(`\x1b\[[0-9;?]*[ -/]*[@-~]`)
	urlCredentials = regexp.MustCompile(`://[^/@\s]*@`)
)

// quote makes foreign text one short line that cannot steer a terminal and holds none of the secrets.
func quote(text string, secrets ...string) string {
	const maxLength = 500
	text = strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case !unicode.IsPrint(r):
			return -1
		}
		return r
	}, escapeSequence.ReplaceAllString(text, ""))
	for _, secret := range secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	text = strings.Join(strings.Fields(urlCredentials.ReplaceAllString(text, "://")), " ")
	if runes := []rune(text); len(runes) > maxLength {
		text = string(runes[:maxLength/2]) + " … " + string(runes[len(runes)-maxLength/2:])
	}
	return `"` + text + `"`
}

// textTail keeps the end of what a server or a program says beside its data.
type textTail struct {
	mutex sync.Mutex
	text  []byte
}

func (r *textTail) Write(more []byte) (int, error) {
	const keep = 16 << 10
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.text = append(r.text, more...); len(r.text) > 2*keep {
		r.text = append(r.text[:0], r.text[len(r.text)-keep:]...)
	}
	return len(more), nil
}

func (r *textTail) String() string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return strings.TrimSpace(string(r.text))
}

func containsAny(text string, phrases ...string) bool {
	text = strings.ToLower(text)
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) {
			return true
		}
	}
	return false
}
