version: "2"

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
    depguard:
      rules:
        go-git:
          files: ["$all", "!**/gitstore/**"]
          deny:
            - pkg: github.com/go-git
              desc: only gitstore talks to go-git
        layers:
          files: ["**/validate/**", "**/gset/**", "**/watcher/**", "**/gitstore/**"]
          deny:
            - pkg: github.com/relic-sync/relic-sync/internal/replica
              desc: lower layers do not import higher ones
            - pkg: github.com/relic-sync/relic-sync/service
              desc: lower layers do not import higher ones
            - pkg: github.com/relic-sync/relic-sync/cmd
              desc: lower layers do not import higher ones
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: blank-imports
        - name: context-as-argument
          arguments:
            - allowTypesBefore: "*testing.T,testing.TB"
        - name: dot-imports
        - name: error-naming
        - name: error-return
        - name: errorf
        - name: increment-decrement
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: time-naming
        - name: unreachable-code
        - name: var-declaration
        - name: var-naming
  exclusions:
    rules:
      # Writers are synced, and that error is checked; nothing can be done about a failed Close or clean-up.
      - linters: [errcheck]
        text: "Error return value of `.*[cC]lose` is not checked"
      - linters: [errcheck]
        source: "defer os\\.Remove"

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
