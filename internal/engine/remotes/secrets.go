package remotes

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// secretsNamed is how many credentials a refusal lists.
const secretsNamed = 20

// checkOutgoing fails, with their fingerprints, if pushing head would give credentials to the remote.
func (r *Remotes) checkOutgoing(ctx context.Context, link *link, head, tip brain.ID, progress brain.Progress) ([]string, error) {
	secrets, err := r.replica.History.OutgoingSecrets(ctx, r.replica.Rules(), head, tip, r.replica.Config().AllowedSecrets, progress)
	if err != nil {
		return nil, err
	}
	return refuseSecrets(link, secrets)
}

// checkOlderCommits fails if this laptop committed a credential file before its upgrade, and has not pushed that yet.
func (r *Remotes) checkOlderCommits(link *link, head brain.ID) error {
	secrets, err := r.replica.History.UnpushedCredentialFiles(r.replica.Rules(), r.replica.Store.ID, head, link.merged, r.replica.Config().AllowedSecrets)
	if err == nil {
		_, err = refuseSecrets(link, secrets)
	}
	return err
}

func refuseSecrets(link *link, secrets []history.Secret) ([]string, error) {
	if len(secrets) == 0 {
		return nil, nil
	}
	var fingerprints, places []string
	for _, secret := range secrets {
		fingerprints, places = append(fingerprints, secret.Fingerprint), append(places, secret.String())
	}
	// A token that was committed in pieces is in one place many times.
	places = slices.Compact(places)
	return fingerprints, brain.NewProblem(brain.WouldExpose, link.config.URL,
		"nothing was pushed, because this remote is not encrypted and the history has a credential: "+strings.Join(places[:min(len(places), secretsNamed)], "; "),
		fmt.Sprintf("Use a remote with --encrypt; or revoke the credential and run: relic-sync remote add %s %s --allow-secrets", link.config.Name, link.config.URL))
}
