package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/spf13/cobra"
)

// connectionFlags are the flags that init and the remote commands share.
type connectionFlags struct {
	soul, tokenFile, keyFile string
	encrypt, allowSecrets    bool
	// moved is no flag: remote set-url sets it.
	moved bool
}

func (f *connectionFlags) addTo(command *cobra.Command) {
	flags := command.Flags()
	flags.BoolVar(&f.encrypt, "encrypt", false, "encrypt all that the remote gets, making a key if the brain has none")
	flags.StringVar(&f.keyFile, "key-file", "", "read an encrypted remote's key from this `file` (- for standard input)")
	f.addAccessTo(command)
	f.addSoulTo(command)
}

func (f *connectionFlags) addSoulTo(command *cobra.Command) {
	command.Flags().StringVar(&f.soul, "soul", "", "if the remote has another name or mission, keep this `side`'s: local or remote")
	offer(command, "soul", "local", "remote")
}

// addAccessTo adds those that suit a remote which is known already.
func (f *connectionFlags) addAccessTo(command *cobra.Command) {
	command.Flags().StringVar(&f.tokenFile, "token-file", "", "read the HTTPS token from this `file` (- for standard input)")
	f.addSecretsTo(command)
}

func (f *connectionFlags) addSecretsTo(command *cobra.Command) {
	command.Flags().BoolVar(&f.allowSecrets, "allow-secrets", false, "push to an unencrypted remote even if the history has a credential")
}

func parseSide(typed string) (app.Side, error) {
	if side := app.Side(typed); side == "" || side == app.LocalSide || side == app.RemoteSide {
		return side, nil
	}
	return "", usagef("--soul takes local or remote, not %q", typed)
}

func (c *cli) connection(name, address string, f connectionFlags) (app.Connection, error) {
	soul, sideErr := parseSide(f.soul)
	connection, err := app.NewConnection(name, address)
	if err := cmp.Or(sideErr, err); err != nil {
		return connection, err
	}
	connection.Soul, connection.Encrypt, connection.AllowSecrets, connection.Moved = soul, f.encrypt, f.allowSecrets, f.moved
	connection.RefusePublic, connection.Blend = c.canAsk() && !c.yes, c.yes
	if f.tokenFile != "" {
		text, err := c.readSmallFile(f.tokenFile)
		if err != nil {
			return connection, err
		}
		if connection.Token = strings.TrimSpace(text); connection.Token == "" || strings.ContainsAny(connection.Token, "\r\n") {
			return connection, fmt.Errorf("%s must hold the token alone, on one line", f.tokenFile)
		}
	}
	if f.keyFile != "" {
		text, err := c.readSmallFile(f.keyFile)
		if err != nil {
			return connection, err
		}
		if connection.Key, err = app.ParseKey(text); err != nil {
			return connection, fmt.Errorf("%s: %w", f.keyFile, err)
		}
	}
	return connection, nil
}

// smallFileSize is far more than any token or key file has.
const smallFileSize = 64 << 10

// readSmallFile also takes the UTF-16 that PowerShell's > writes.
func (c *cli) readSmallFile(name string) (string, error) {
	file := c.in
	if name != "-" {
		path, err := app.Absolute(name)
		if err != nil {
			return "", err
		}
		if file, err = os.Open(path); err != nil {
			return "", fmt.Errorf("%w; check the file's name", err)
		}
		defer file.Close()
	}
	data, err := io.ReadAll(io.LimitReader(file, smallFileSize))
	return text.Of(data), err
}

// join runs attempt, and on a terminal asks for what the connection, if there is one, turns out to lack, and runs it again.
func (c *cli) join(ctx context.Context, connection *app.Connection, attempt func() error) error {
	for askedForToken := false; ; {
		err := attempt()
		if err == nil || connection == nil || !c.canAsk() {
			return err
		}
		var answerErr error
		switch {
		case errors.Is(err, brain.OtherSoul) && connection.Soul == "":
			connection.Soul, answerErr = c.askSide(ctx, err)
		case errors.Is(err, brain.OtherBrain):
			fmt.Fprintln(c.errOut, plain.Text(brain.ProblemOf(err).Cause))
			connection.Blend, answerErr = true, c.confirm(ctx, "Make the two one brain, for good?")
		case errors.Is(err, brain.PublicRemote):
			fmt.Fprintln(c.errOut, "WARNING:", plain.Text(err.Error()))
			connection.RefusePublic, answerErr = false, c.confirm(ctx, "Publish the brain there anyway?")
		case errors.Is(err, brain.NeedsCredentials) && !askedForToken:
			askedForToken = true
			if connection.Token, answerErr = c.askToken(ctx, connection.URL); connection.Token == "" {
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

// askSide answers a problem of the kind brain.OtherSoul.
func (c *cli) askSide(ctx context.Context, otherSoul error) (app.Side, error) {
	fmt.Fprintln(c.errOut, plain.Text(brain.ProblemOf(otherSoul).Cause))
	answer, err := c.ask(ctx, "Keep which? The other is archived. [local/remote]")
	for _, side := range []app.Side{app.LocalSide, app.RemoteSide} {
		if answer != "" && strings.HasPrefix(string(side), strings.ToLower(answer)) {
			return side, nil
		}
	}
	if err == nil {
		err = errDeclined
	}
	return "", err
}

func (c *cli) askToken(ctx context.Context, url string) (string, error) {
	fmt.Fprintln(c.errOut, plain.Line(url), "wants an access token. It is kept on this laptop, for you only.")
	return c.askHidden(ctx, "Token (hidden; Enter to give up):")
}
