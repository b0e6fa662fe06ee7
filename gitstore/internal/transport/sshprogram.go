package transport

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

// sshProgram is the ssh that git would run, and which options it takes.
type sshProgram struct {
	words   []string
	variant string // as in git's ssh.variant
}

// unattended stops ssh from asking or hanging, and undoes settings meant for logins. It leaves host-key checks alone.
var unattended = []string{
	"-o", "BatchMode=yes", "-o", "ConnectTimeout=15", "-o", "ServerAliveInterval=15", "-o", "ServerAliveCountMax=4",
	"-o", "ClearAllForwardings=yes", "-o", "RemoteCommand=none", "-o", "PermitLocalCommand=no", "-T", "-x",
}

// The exit codes of a shell that cannot run a program, and of ssh for a failure of its own.
const exitNotExecutable, exitNotFound, exitOfSSH = 126, 127, 255

func couldNotRun(exitCode int) bool { return exitCode == exitNotExecutable || exitCode == exitNotFound }

var firstWord = regexp.MustCompile(`^\s*(?:"([^"]*)"|'([^']*)'|(\S*))`)

func findSSH(ctx context.Context, target sshTarget, git userGit) *sshProgram {
	name := cmp.Or(os.Getenv("GIT_SSH"), "ssh")
	program := &sshProgram{words: []string{name}}
	settings := git.settings(ctx, "--get-regexp", `^(core\.sshcommand|ssh\.variant)$`)
	if line := cmp.Or(os.Getenv("GIT_SSH_COMMAND"), settings["core.sshcommand"]); line != "" {
		program.words = shellWords(line)
		name = strings.Join(firstWord.FindStringSubmatch(line)[1:], "")
	}
	name = strings.TrimSuffix(strings.ToLower(name[strings.LastIndexAny(name, `/\`)+1:]), ".exe")
	program.variant = cmp.Or(os.Getenv("GIT_SSH_VARIANT"), settings["ssh.variant"], name)
	if !slices.Contains([]string{"ssh", "simple", "plink", "putty", "tortoiseplink"}, program.variant) {
		program.variant = program.probe(ctx, target)
	}
	return program
}

// probe asks an unknown program to print its configuration, which only OpenSSH, or a wrapper of it, can do.
func (p *sshProgram) probe(ctx context.Context, target sshTarget) string {
	ctx, cancel := context.WithTimeout(ctx, helperTimeout)
	defer cancel()
	err := p.command(ctx, "-G", target.destination()).Run()
	var exit *exec.ExitError
	if errors.As(err, &exit) && !couldNotRun(exit.ExitCode()) {
		return "simple"
	}
	return "ssh" // also if it cannot be run, which the real call will explain
}

func (p *sshProgram) command(ctx context.Context, arguments ...string) *exec.Cmd {
	return backgroundCommand(ctx, p.words[0], slices.Concat(p.words[1:], arguments)...)
}

// arguments are all but the command for the server.
func (p *sshProgram) arguments(target sshTarget, version2 bool) ([]string, error) {
	switch p.variant {
	case "ssh":
		arguments := slices.Clone(unattended)
		if version2 {
			arguments = append(arguments, "-o", "SendEnv=GIT_PROTOCOL")
		}
		return append(withPort(arguments, "-p", target), "--", target.destination()), nil
	case "simple":
		if target.port != "" {
			return nil, errors.New("the program in GIT_SSH or GIT_SSH_COMMAND does not seem to take a port: " +
				"set GIT_SSH_VARIANT=ssh if it does, or leave the port out of the remote's address")
		}
		return []string{target.destination()}, nil
	}
	return append(withPort([]string{"-batch"}, "-P", target), target.destination()), nil
}

func withPort(arguments []string, flag string, target sshTarget) []string {
	if target.port == "" {
		return arguments
	}
	return append(arguments, flag, target.port)
}
