package transport

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// exitTimeout is how long ssh may take to leave by itself, and to say why, once the conversation is over.
const exitTimeout = 2 * time.Second

// sshDialer runs the user's own ssh, so that their configuration, keys and known hosts all apply.
type sshDialer struct {
	target  sshTarget
	git     userGit
	program *sshProgram // found on first use
}

func (d *sshDialer) quote(text string) string { return quote(text) }

func (d *sshDialer) dial(ctx context.Context, call call) (conversation, error) {
	if d.program == nil {
		d.program = findSSH(ctx, d.target, d.git)
	}
	conversation, err := d.start(ctx, call)
	if err != nil {
		d.program = nil
	}
	return conversation, err
}

func (d *sshDialer) start(ctx context.Context, call call) (conversation, error) {
	arguments, err := d.program.arguments(d.target, call.version2)
	if err != nil {
		return nil, err
	}
	ctx, kill := context.WithCancel(ctx)
	c := &sshConversation{dialer: d, silence: call.silence, kill: kill}
	c.process = d.program.command(ctx, append(arguments, call.service+" "+shellQuote(d.target.path))...)
	c.process.Env = append(c.process.Env, "GIT_PROTOCOL=")
	if call.version2 {
		c.process.Env = append(c.process.Env, "GIT_PROTOCOL=version=2")
	}
	reachAgent(ctx, c.process)
	if err := c.start(); err != nil {
		kill()
		return nil, explainNoSSH(err.Error())
	}
	// Killing ssh is not enough while a child of it holds the pipes.
	context.AfterFunc(ctx, func() { _, _ = c.input.Close(), c.output.Close() })
	return c, nil
}

// shellQuote quotes as git does, the only form that git-shell and the hosting services accept.
func shellQuote(text string) string {
	return "'" + strings.NewReplacer("'", `'\''`, "!", `'\!'`).Replace(text) + "'"
}

type sshConversation struct {
	dialer  *sshDialer
	silence *watchdog
	kill    context.CancelFunc
	process *exec.Cmd
	input   io.WriteCloser
	output  io.ReadCloser
	stderr  textTail
	sent    bool
	heard   bool // something came from the server
	ended   bool // and then nothing more can
}

func (c *sshConversation) start() (err error) {
	c.process.Stderr = &c.stderr
	if c.input, err = c.process.StdinPipe(); err != nil {
		return err
	}
	if c.output, err = c.process.StdoutPipe(); err != nil {
		return err
	}
	return c.process.Start()
}

func (c *sshConversation) Read(buffer []byte) (int, error) {
	n, err := c.output.Read(buffer)
	c.heard, c.ended = c.heard || n > 0, err != nil
	return n, err
}

func (c *sshConversation) send(write func(io.Writer) error) error {
	c.sent = true
	cutOff := false
	buffered := bufio.NewWriterSize(writerFunc(func(data []byte) (written int, err error) {
		defer c.silence.disarm()
		// In pieces, so that a slow line is not taken for a silent one.
		for n := 0; written < len(data) && err == nil; written += n {
			c.silence.arm()
			n, err = c.input.Write(data[written:min(len(data), written+bufferSize)])
		}
		cutOff = err != nil
		return written, err
	}), bufferSize)
	err := write(buffered)
	if err == nil {
		err = buffered.Flush()
	}
	if cutOff {
		return errCutOff
	}
	return err
}

func (c *sshConversation) close(failure error) error {
	defer c.kill()
	if !c.sent {
		_, _ = io.WriteString(c.input, "0000") // "nothing, thank you"; ssh may be gone
	}
	_ = c.input.Close()
	if failure != nil && c.sent && !c.ended {
		c.kill()
	}
	defer time.AfterFunc(exitTimeout, c.kill).Stop()
	exit := c.process.Wait()
	if failure == nil || errors.Is(failure, ErrMoved) || errors.Is(failure, brain.RemoteRefused) {
		return failure
	}
	c.dialer.program = nil // the cure may be a change of configuration
	said := c.stderr.String()
	var exitErr *exec.ExitError
	switch {
	case c.ended && errors.As(exit, &exitErr) && (said != "" || !c.heard):
		return explainSSH(c.dialer.target, said, exitErr.ExitCode())
	case errors.Is(failure, errNotGit):
		return fmt.Errorf("%s did not answer as a git server does: check that the account can run git, "+
			"and that its login scripts print nothing (`ssh %s true` must be silent)", c.dialer.target.host, c.dialer.target.login())
	}
	return failure
}

// login is what follows "ssh" in the command that a user can try.
func (t sshTarget) login() string {
	if t.port == "" {
		return t.destination()
	}
	return "-p " + t.port + " " + t.destination()
}

func explainNoSSH(detail string) error {
	return fmt.Errorf("cannot run ssh (%s): install the OpenSSH client, check GIT_SSH_COMMAND and GIT_SSH if you set them, "+
		"or use the remote's https address", quote(detail))
}

// explainSSH reads the last words of ssh, or of the server's git.
func explainSSH(target sshTarget, said string, exitCode int) error {
	host, login := target.host, target.login()
	switch {
	case containsAny(said, "host identification has changed", "revoked host key"):
		return fmt.Errorf("the host key of %s has changed, so it may be an impostor: ask its owner; "+
			"if the change is real, run `ssh %s` in a terminal and remove the old key as it says", host, login)
	case containsAny(said, "host key verification failed", "host key is not cached"):
		return fmt.Errorf("the host key of %s is not known yet: run `ssh %s` once in a terminal, "+
			"compare the fingerprint with the one its owner publishes, and answer yes", host, login)
	case containsAny(said, "permission denied (", "too many authentication failures", "no supported authentication"):
		return errNoKeyAccepted(target, said)
	case containsAny(said, "does not appear to be a git repository", "repository not found", "could not be found"):
		return fmt.Errorf("%s has no repository %s, or hides it from this account: check the address, "+
			"or create it there, private and empty (on your own server: `git init --bare`)", host, quote(target.path))
	case containsAny(said, "could not resolve hostname"):
		return errNoSuchHost(host)
	case containsAny(said, "connection refused"):
		return errConnectionRefused(host)
	case containsAny(said, "network is unreachable", "no route to host", "network is down", "host is down"):
		return errUnreachable(host)
	case containsAny(said, "timed out", "not responding"):
		return errSilent
	case exitCode == exitNotFound && containsAny(said, uploadPack, receivePack):
		return fmt.Errorf("git is not installed on %s, or not on the PATH of an SSH login: install it there", host)
	case couldNotRun(exitCode):
		return explainNoSSH(said)
	case exitCode == exitOfSSH && containsAny(said, "connection closed", "connection reset", "closed by remote host", "broken pipe"):
		return fmt.Errorf("%w (ssh says %s)", errCutOff, quote(said))
	case exitCode == exitOfSSH || said == "":
		return fmt.Errorf("ssh failed with exit code %d, saying %s: try `ssh %s` in a terminal", exitCode, quote(said), login)
	}
	return serverError(quote(said))
}

func errNoKeyAccepted(target sshTarget, said string) error {
	cure := "if your key has a passphrase, load it with `ssh-add`"
	if os.Getenv("SSH_AUTH_SOCK") == "" && findAgent() == "" {
		cure = "if your key has a passphrase, start an ssh-agent and load it with `ssh-add`, since no agent with keys was found"
	}
	if containsAny(said, "unprotected private key") {
		cure = "ssh ignores a key file that others can read, so `chmod 600` yours"
	}
	return fmt.Errorf("%s accepted none of your SSH keys: add your public key to the account there; %s; "+
		"`ssh -o BatchMode=yes %s` must get in without a question", target.host, cure, target.login())
}
