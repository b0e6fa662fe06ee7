package main

import (
	"flag"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/internal/dev/gittest"
	"github.com/relic-sync/relic-sync/internal/dev/isolate"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"
)

var giteaProgram = flag.String("gitea", "", "run TestGitea with this gitea program")

// The ports are fixed, since the test has a network to itself.
const giteaSettings = `WORK_PATH = %s
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = 3000
OFFLINE_MODE = true
START_SSH_SERVER = true
BUILTIN_SSH_SERVER_USER = git
SSH_LISTEN_HOST = 127.0.0.1
SSH_PORT = 2222
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[picture]
DISABLE_GRAVATAR = true
[git.config]
receive.fsckObjects = true
[cron.update_checker]
ENABLED = false
[federation]
ENABLED = false
[actions]
ENABLED = false
[log]
LEVEL = Warn
`

const giteaAddress, nobody = "http://127.0.0.1:3000", 65534

// gitea is a real forge with one user, sam.
type gitea struct {
	t          *testing.T
	dir, token string
	// account is not root, as whom Gitea does not run.
	account *syscall.SysProcAttr
}

func TestGitea(t *testing.T) {
	if *giteaProgram == "" {
		t.Skip("needs -gitea PROGRAM")
	}
	isolate.Run(t, func() {
		g := startGitea(t)
		certificate, key := g.serveHTTPS(), gittest.NewSSHKey(t)
		public, err := os.ReadFile(key + ".pub")
		require.NoError(t, err)
		g.post("user/keys", fmt.Sprintf(`{"title": "laptop", "key": %q}`, strings.TrimSpace(string(public))))
		config := gittest.WriteFile(t, filepath.Join(t.TempDir(), "config"), fmt.Sprintf("Host forge\nHostName localhost\nPort 2222\nIdentityFile %q\n"+
			"IdentityAgent none\nUserKnownHostsFile %q\nStrictHostKeyChecking accept-new\n", key, key+".hosts"))
		for protocol, base := range map[string]string{"https": "https://sam:" + g.token + "@localhost/sam/", "ssh": "git@forge:sam/"} {
			for _, name := range []string{"plain", "sealed", "public"} {
				g.post("user/repos", fmt.Sprintf(`{"name": "%s-%s", "private": %t}`, protocol, name, name != "public"))
			}
			hook := filepath.Join(g.dir, "data", "gitea-repositories", "sam", protocol+"-plain.git", "hooks", "pre-receive.d", "refuse")
			require.NoError(t, os.WriteFile(hook, []byte(refusingHook), 0o755))
			params := scriptParams("testdata/gitea")
			usual := params.Setup
			params.Setup = func(env *testscript.Env) error {
				env.Vars = append(env.Vars, "FORGE="+base+protocol, "GIT_SSL_CAINFO="+certificate, "GIT_SSH_COMMAND=ssh -F '"+config+"'")
				return usual(env)
			}
			t.Run(protocol, func(t *testing.T) { testscript.Run(t, params) })
		}
	})
}

func startGitea(t *testing.T) *gitea {
	dir, err := os.MkdirTemp("", "gitea") //nolint:usetesting // Another account cannot enter TempDir.
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	g := &gitea{t: t, dir: dir, account: &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}}
	gittest.WriteFile(t, filepath.Join(dir, "app.ini"), fmt.Sprintf(giteaSettings, dir))
	if filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error { return os.Chown(path, nobody, nobody) }) != nil {
		// In a user's namespace root is the only account, so it gets another name.
		renamed := []syscall.SysProcIDMap{{ContainerID: nobody, Size: 1}}
		g.account = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER, UidMappings: renamed, GidMappings: renamed}
	}
	t.Log(g.run("--version"))
	g.run("migrate")
	g.run("admin", "user", "create", "--username", "sam", "--random-password", "--email", "sam@test.invalid", "--must-change-password=false")
	said := strings.Fields(g.run("admin", "user", "generate-access-token", "--username", "sam", "--scopes", "all", "--raw"))
	g.token = said[len(said)-1]
	web := g.command("web")
	web.Stdout, web.Stderr = os.Stdout, os.Stdout
	require.NoError(t, web.Start())
	t.Cleanup(func() { _ = web.Wait() })
	require.Eventually(t, func() bool {
		connection, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(giteaAddress, "http://"))
		return err == nil && connection.Close() == nil
	}, time.Minute, 100*time.Millisecond)
	return g
}

func (g *gitea) command(arguments ...string) *exec.Cmd {
	command := exec.CommandContext(g.t.Context(), *giteaProgram, append([]string{"--config", filepath.Join(g.dir, "app.ini")}, arguments...)...)
	command.Dir, command.SysProcAttr = g.dir, g.account
	command.Env = []string{"HOME=" + g.dir, "USER=nobody", "GITEA_WORK_DIR=" + g.dir, "PATH=" + filepath.Dir(*giteaProgram) + ":/usr/bin:/bin"}
	return command
}

func (g *gitea) run(arguments ...string) string {
	said, err := g.command(arguments...).CombinedOutput()
	require.NoError(g.t, err, "%s", said)
	return string(said)
}

// serveHTTPS puts Gitea behind port 443, where the twin of an SSH address is, and returns the certificate's file.
func (g *gitea) serveHTTPS() string {
	g.run("cert", "--host", "localhost", "--ca")
	listener, err := new(net.ListenConfig).Listen(g.t.Context(), "tcp", "127.0.0.1:443")
	require.NoError(g.t, err)
	behind, err := url.Parse(giteaAddress)
	require.NoError(g.t, err)
	server := &http.Server{Handler: httputil.NewSingleHostReverseProxy(behind), ReadHeaderTimeout: time.Minute}
	certificate := filepath.Join(g.dir, "cert.pem")
	go func() { _ = server.ServeTLS(listener, certificate, filepath.Join(g.dir, "key.pem")) }()
	g.t.Cleanup(func() { _ = server.Close() })
	return certificate
}

func (g *gitea) post(path, body string) {
	request, err := http.NewRequestWithContext(g.t.Context(), http.MethodPost, giteaAddress+"/api/v1/"+path, strings.NewReader(body))
	require.NoError(g.t, err)
	request.Header = http.Header{"Authorization": {"token " + g.token}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	require.NoError(g.t, err)
	defer response.Body.Close()
	said, _ := io.ReadAll(response.Body)
	require.Equal(g.t, http.StatusCreated, response.StatusCode, "%s", said)
}
