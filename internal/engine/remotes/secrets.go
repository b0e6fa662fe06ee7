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

// checkOlderCommits fails if this laptop has yet to push a credential that it committed, as a release that knew fewer kinds did.
func (r *Remotes) checkOlderCommits(ctx context.Context, link *link, head brain.ID) error {
	secrets, err := r.replica.History.UnpushedSecrets(ctx, r.replica.Rules(), r.replica.Store.ID, head, link.merged, r.replica.Config().AllowedSecrets)
	if err != nil || len(secrets) == 0 {
		return err
	}
	_, err = refuseSecrets(link, secrets)
	problem := brain.ProblemOf(err)
	return brain.NewProblem(brain.WouldExpose, link.config.URL, problem.Cause,
		fmt.Sprintf("Take it out of each file that still has it, then run: relic-sync remote withhold %[1]s FILE... Or, to send it, run: "+
			"relic-sync remote add %[1]s %[2]s --allow-secrets", link.config.Name, link.config.URL))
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
