package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/engine/remotes"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/spf13/cobra"
)

// connectionFlags are the flags that init and remote add share.
type connectionFlags struct {
	soul, tokenFile, keyFile string
	encrypt, allowSecrets    bool
}

func (f *connectionFlags) addTo(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.soul, "soul", "", "if the remote has another name or mission, keep this `side`'s: local or remote")
	flags.StringVar(&f.tokenFile, "token-file", "", "read the HTTPS token from this `file` (- for standard input)")
	flags.BoolVar(&f.encrypt, "encrypt", false, "encrypt all that the remote gets, making a key if the brain has none")
	flags.StringVar(&f.keyFile, "key-file", "", "read an encrypted remote's key from this `file` (- for standard input)")
	flags.BoolVar(&f.allowSecrets, "allow-secrets", false, "push to an unencrypted remote even if the history has a credential")
	_ = command.RegisterFlagCompletionFunc("soul", cobra.FixedCompletions([]string{"local", "remote"}, cobra.ShellCompDirectiveNoFileComp))
}

func (a *app) connection(name, url string, f connectionFlags) (remotes.Connection, error) {
	connection := remotes.Connection{
		Name: name, Encrypt: f.encrypt, AllowSecrets: f.allowSecrets, Soul: remotes.Side(f.soul), RefusePublic: a.canAsk() && !a.yes,
		Blend: a.yes,
	}
	if f.soul != "" && connection.Soul != remotes.Local && connection.Soul != remotes.Remote {
		return connection, usagef("--soul takes local or remote, not %q", f.soul)
	}
	address, err := gitstore.ParseAddress(url)
	if err != nil {
		return connection, err
	}
	connection.URL, connection.Token = address.URL, address.Token
	if f.tokenFile != "" {
		text, err := a.readSmallFile(f.tokenFile)
		if err != nil {
			return connection, err
		}
		if connection.Token = strings.TrimSpace(text); connection.Token == "" || strings.ContainsAny(connection.Token, "\r\n") {
			return connection, fmt.Errorf("%s must hold the token alone, on one line", f.tokenFile)
		}
	}
	if f.keyFile != "" {
		text, err := a.readSmallFile(f.keyFile)
		if err != nil {
			return connection, err
		}
		if connection.Key, err = gitstore.ParseKey([]byte(text)); err != nil {
			return connection, fmt.Errorf("%s: %w", f.keyFile, err)
		}
	}
	return connection, nil
}

// readSmallFile also takes the UTF-16 that PowerShell's > writes.
func (a *app) readSmallFile(name string) (string, error) {
	file := a.in
	if name != "-" {
		path, err := absolute(name)
		if err != nil {
			return "", err
		}
		if file, err = os.Open(path); err != nil {
			return "", fmt.Errorf("%w; check the file's name", err)
		}
		defer file.Close()
	}
	data, err := io.ReadAll(io.LimitReader(file, 1<<16))
	return text.Of(data), err
}

// join runs attempt, and on a terminal asks for what it turns out to lack and runs it again.
func (a *app) join(ctx context.Context, connection *remotes.Connection, attempt func() error) error {
	for askedForToken := false; ; {
		err := explainMissingParent(connection.URL, attempt())
		if err == nil || !a.canAsk() {
			return err
		}
		var answerErr error
		switch {
		case errors.Is(err, brain.OtherSoul) && connection.Soul == "":
			fmt.Fprintln(a.errOut, plain.Text(brain.ProblemOf(err).Cause))
			connection.Soul, answerErr = a.askSide(ctx)
		case errors.Is(err, brain.OtherBrain):
			fmt.Fprintln(a.errOut, plain.Text(brain.ProblemOf(err).Cause))
			connection.Blend, answerErr = true, a.confirm(ctx, "Make the two one brain, for good?")
		case errors.Is(err, brain.PublicRemote):
			fmt.Fprintln(a.errOut, "WARNING:", plain.Text(err.Error()))
			connection.RefusePublic, answerErr = false, a.confirm(ctx, "Publish the brain there anyway?")
		case errors.Is(err, brain.NeedsCredentials) && !askedForToken:
			askedForToken = true
			if connection.Token, answerErr = a.askToken(ctx, connection.URL); connection.Token == "" {
				return err
			}
		default:
			return err
		}
		if answerErr != nil {
			return answerErr
		}
	}
}

func (a *app) askSide(ctx context.Context) (remotes.Side, error) {
	answer, err := a.ask(ctx, "Keep which? The other is archived. [local/remote]")
	for _, side := range []remotes.Side{remotes.Local, remotes.Remote} {
		if answer != "" && strings.HasPrefix(string(side), strings.ToLower(answer)) {
			return side, nil
		}
	}
	if err == nil {
		err = errDeclined
	}
	return "", err
}

func (a *app) askToken(ctx context.Context, url string) (string, error) {
	fmt.Fprintln(a.errOut, plain.Line(url), "wants an access token. It is kept on this laptop, for you only.")
	return a.askHidden(ctx, "Token (hidden; Enter to give up):")
}

// explainMissingParent says why a path remote that is being added was not made.
func explainMissingParent(url string, err error) error {
	if err == nil || !filepath.IsAbs(url) {
		return err
	}
	if _, absent := os.Stat(filepath.Dir(url)); !errors.Is(absent, fs.ErrNotExist) {
		return err
	}
	return fmt.Errorf("%w\nA new remote is made only in a folder that exists, and %s does not. "+
		"A server's address looks like git@host:you/brain.git or https://host/you/brain.git", err, filepath.Dir(url))
}
