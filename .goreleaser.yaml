# Builds every package into dist/, and publishes nothing. docs/developing.md has the commands.
version: 2
project_name: relic-sync

builds:
  - main: ./cmd/relic-sync
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    # The builder's own settings must not reach the bytes.
    env: [CGO_ENABLED=0, GOEXPERIMENT=, GOWORK=off]
    flags: [-trimpath, -buildvcs=false, -mod=readonly]
    ldflags: ["-s -w -X github.com/relic-sync/relic-sync/internal/platform/version.stamped=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - name_template: "relic-sync_v{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    wrap_in_directory: true
    formats: [tar.gz]
    format_overrides: [{ goos: windows, formats: [zip] }]
    builds_info: &dated { mtime: "{{ .CommitDate }}", owner: root, group: root }
    files:
      - { src: LICENSE, info: *dated }
      - { src: README.md, info: *dated }
      - { src: "docs/*", info: *dated }

checksum:
  name_template: SHA256SUMS

nfpms:
  - formats: [deb, rpm]
    description: &description Guards an AI agent's memory, keeps its history, and syncs it between laptops
    homepage: &homepage https://github.com/relic-sync/relic-sync
    license: MIT
    maintainer: The relic-sync authors
    section: utils
    mtime: "{{ .CommitDate }}"
    recommends: [ca-certificates]
    overrides:
      deb: { suggests: [openssh-client] }
      rpm: { suggests: [openssh-clients] }
    contents:
      - { src: LICENSE, dst: /usr/share/doc/relic-sync/copyright }
      - { src: README.md, dst: /usr/share/doc/relic-sync/README.md }
      - { src: docs, dst: /usr/share/doc/relic-sync/docs, type: tree }

# A formula rather than a cask, since macOS does not quarantine what a formula installs.
brews:
  - description: *description
    homepage: *homepage
    license: MIT
    directory: Formula
    repository: { owner: relic-sync, name: homebrew-tap }
    url_template: &download "https://github.com/relic-sync/relic-sync/releases/download/v{{ .Version }}/{{ .ArtifactName }}"
    skip_upload: true
    extra_install: generate_completions_from_executable(bin/"relic-sync", "completion")
    test: system bin/"relic-sync", "version"

scoops:
  - description: *description
    homepage: *homepage
    license: MIT
    repository: { owner: relic-sync, name: scoop-bucket }
    url_template: *download
    skip_upload: true

changelog:
  disable: true

release:
  disable: true
