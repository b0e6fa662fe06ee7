package profile

import (
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// A kind is a sort of local file that its name gives away.
type kind struct {
	reason Reason
	// files match only files, and anything matches folders too. except overrules both.
	files, anything, except names
}

// kinds are local in every profile. A rule that hides a folder hides the notes in it, so few name one.
var kinds = []kind{
	{reason: Generated, anything: namesOf(`node_modules __pycache__ .venv .ds_store thumbs.db desktop.ini
		._* *:zone.identifier *.icloud`)},
	{reason: Temporary, anything: namesOf(`*.sw? *~ .#* #*# 4913 *.tmp *.tmp.* *.part *.crdownload *.crswap *.kate-swp
		*___jb_tmp___ *___jb_old___ ~$* .goutputstream-* .fuse_hidden* .nfs0*`)},
	{reason: Credential, anything: namesOf(`.env .env.* .env-* .env_* .ssh .gnupg .aws .kube .docker .secrets .credentials`), except: namesOf(`*example *sample`)},
	{
		reason: Credential,
		files: namesOf(`*.env .envrc auth.json auth-profiles.json credentials credentials*.json *credentials.json *creds.json
			credentials.yaml credentials.yml credentials.toml secrets.json secrets.yaml secrets.yml secrets.toml *client_secret*.json
			token.json tokens.json *_token.json *-token.json *oauth-tokens.json token.pickle *service-account*.json *service_account*.json
			cookies.txt cookies.json .netrc _netrc .npmrc .pypirc .pgpass .my.cnf .htpasswd .git-credentials .vault-token
			*.pem *.key *.p8 *.p12 *.pfx *.ppk *.jks *.keystore *.kdbx id_rsa* id_dsa* id_ecdsa* id_ed25519*`),
		except: namesOf(`*.md *.pub *.example *.sample *example.json *sample.json *example.env *sample.env`),
	},
	{
		reason:   Database,
		files:    namesOf(`*.db *.db3 *.sqlite *.sqlite3 *.duckdb *.duckdb.wal *.mdb *.ldb *.rdb *-wal *-shm *.*-journal`),
		anything: namesOf(`*.lance`),
	},
	{
		reason: Lock, files: namesOf(`*.pid *.lck lock .~lock.*`), anything: namesOf(`*.lock`),
		// A package manager's lock file is content.
		except: namesOf(`berksfile.lock brewfile.lock buf.lock bun.lock cargo.lock chart.lock composer.lock conan.lock deno.lock
			devbox.lock dvc.lock flake.lock gemfile.lock glide.lock gopkg.lock mise.lock mix.lock nimble.lock paket.lock pdm.lock
			pipfile.lock pixi.lock podfile.lock poetry.lock pubspec.lock rebar.lock renv.lock requirements*.lock shard.lock
			stack.yaml.lock uv.lock *.py.lock yarn.lock`),
	},
	{
		reason: ProgramLog, files: namesOf(`*.log *.log.[0-9]* *.log-[0-9]* *.log.gz *.log.xz *.log.bz2 *.log.zst nohup.out`),
		except: namesOf(`*.md`),
	},
	// OpenClaw keeps the text of chats here, whichever profile its workspace was given.
	{reason: HostState, anything: namesOf(`.dreams`)},
}

func (k kind) has(lowerName string, isFolder bool) bool {
	return (k.anything.has(lowerName) || !isFolder && k.files.has(lowerName)) && !k.except.has(lowerName)
}

// kindOf goes by the last part of a path, in any case.
func (r *Rules) kindOf(base string, isFolder bool) Reason {
	if base == ".git" || base == brain.OwnDir { // Their other spellings are refused, not passed over.
		return Generated
	}
	base = withoutBackupMark(strings.ToLower(base))
	for i := range kinds {
		if kinds[i].has(base, isFolder) {
			return kinds[i].reason
		}
	}
	if r.profile.state.has(base) {
		return HostState
	}
	return ""
}

// withoutBackupMark returns the name of the file that "auth.json.bak" or "state.db.old-2" is a copy of.
func withoutBackupMark(base string) string {
	for _, mark := range [...]string{".bak", ".backup", ".old", ".orig"} {
		if at := strings.LastIndex(base, mark); at > 0 && strings.Trim(base[at+len(mark):], "0123456789._-") == "" {
			return base[:at]
		}
	}
	return base
}

// LocalNames are the patterns of the names that are local for one reason.
type LocalNames struct {
	Reason   Reason
	Patterns []string
}

// ListLocalNames lists the names that are local under the profile.
func ListLocalNames(r *Rules) []LocalNames {
	var all []LocalNames
	for _, k := range append(slices.Clip(kinds), kind{reason: HostState, anything: r.profile.state}) {
		for _, name := range slices.Concat(k.anything, k.files) {
			if len(all) == 0 || all[len(all)-1].Reason != k.reason {
				all = append(all, LocalNames{Reason: k.reason})
			}
			all[len(all)-1].Patterns = append(all[len(all)-1].Patterns, name.pattern)
		}
	}
	return all
}
