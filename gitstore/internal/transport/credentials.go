package transport

import (
	"cmp"
	"context"
	"encoding/base64"
	"iter"
	"net/url"
	"os"
	"strings"
	"unicode"
)

// tokenUser goes with a token that has no user name. GitHub, GitLab and Gitea take any; Bitbucket wants this one.
const tokenUser = "x-token-auth"

// credential is a way to sign in. The zero credential is anonymous.
type credential struct {
	user, password string
	// fromHelper is the answer of `git credential fill`, which approve and reject want back.
	fromHelper string
}

func parseToken(token string) credential {
	token = strings.TrimSpace(token)
	if user, password, found := strings.Cut(token, ":"); found {
		return credential{user: cmp.Or(user, tokenUser), password: password}
	}
	if token == "" {
		return credential{}
	}
	return credential{user: tokenUser, password: token}
}

func (c credential) anonymous() bool { return c == credential{} }

func (c credential) basic() string {
	return base64.StdEncoding.EncodeToString([]byte(c.user + ":" + c.password))
}

// keyring finds the credentials for one remote, and remembers the one that works.
type keyring struct {
	remote *url.URL
	git    userGit
	// elsewhere is set if insteadOf has led to a server that the user gave no token for.
	elsewhere bool
	token     credential // given for this remote
	current   credential
	secrets   map[string]bool // everything that was ever sent
}

func newKeyring(remote *url.URL, token string, git userGit, elsewhere bool) *keyring {
	given := parseToken(token)
	return &keyring{remote: remote, git: git, elsewhere: elsewhere, token: given, current: given, secrets: map[string]bool{}}
}

// candidates yields each credential once, the likeliest first. git is run only if the earlier ones are refused.
func (k *keyring) candidates(ctx context.Context) iter.Seq[credential] {
	return func(yield func(credential) bool) {
		tried := map[string]bool{}
		for i, next := range []func() credential{
			func() credential { return k.current },
			func() credential { return k.token },
			func() credential { return k.askHelper(ctx) },
			k.fromEnvironment,
		} {
			candidate := next()
			if i > 0 && candidate.anonymous() || tried[candidate.basic()] {
				continue
			}
			tried[candidate.basic()] = true
			if !candidate.anonymous() {
				k.secrets[candidate.basic()], k.secrets[cmp.Or(candidate.password, candidate.user)] = true, true
			}
			if !yield(candidate) {
				return
			}
		}
	}
}

func (k *keyring) fromEnvironment() credential {
	if k.elsewhere {
		return credential{}
	}
	return parseToken(os.Getenv("RELIC_SYNC_TOKEN"))
}

func (k *keyring) askHelper(ctx context.Context) credential {
	question := "url=" + k.remote.String() + "\n"
	if k.token.user != "" && k.token.password == "" && !strings.ContainsFunc(k.token.user, unicode.IsControl) {
		question += "username=" + k.token.user + "\n"
	}
	found := credential{fromHelper: k.git.run(ctx, question+"\n", "-c", "credential.interactive=false", "credential", "fill")}
	for line := range strings.Lines(found.fromHelper) {
		switch name, value, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "="); name {
		case "username":
			found.user = value
		case "password":
			found.password = value
		}
	}
	return found
}

func (k *keyring) accepted(ctx context.Context, c credential) {
	if c != k.current && c.fromHelper != "" {
		k.git.run(ctx, c.fromHelper+"\n", "credential", "approve")
	}
	k.current = c
}

// rejected tells the helper to drop a password that the server calls wrong, as git does.
// One that worked until now has more likely expired, and been replaced in the helper since.
func (k *keyring) rejected(ctx context.Context, c credential) {
	if c != k.current && c.fromHelper != "" {
		k.git.run(ctx, c.fromHelper+"\n", "credential", "reject")
	}
	if c == k.current {
		k.current = credential{}
	}
}
