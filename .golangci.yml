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
          deny: [{ pkg: github.com/go-git, desc: only gitstore talks to go-git }]
        dev:
          files: ["$all", "!${base-path}/internal/dev/**", "!$test"]
          deny: [{ pkg: github.com/relic-sync/relic-sync/internal/dev, desc: nothing shipped imports the developers' tools }]
        # The layers of docs/design.md, from the top. Each denies those above it.
        fronts:
          files: ["${base-path}/cmd/**", "${base-path}/internal/front/**", "!$test"]
          deny:
            - { pkg: github.com/relic-sync/relic-sync/service, desc: a front end goes through internal/app }
            - { pkg: github.com/relic-sync/relic-sync/internal/engine, desc: a front end goes through internal/app }
            - { pkg: github.com/relic-sync/relic-sync/internal/store, desc: a front end goes through internal/app }
            - { pkg: github.com/relic-sync/relic-sync/gitstore, desc: a front end goes through internal/app }
            - { pkg: github.com/relic-sync/relic-sync/validate, desc: a front end goes through internal/app }
            - { pkg: github.com/relic-sync/relic-sync/gset, desc: a front end goes through internal/app }
            - { pkg: github.com/relic-sync/relic-sync/watcher, desc: a front end goes through internal/app }
        app:
          files: ["${base-path}/internal/app/**", "!$test"]
          deny:
            - &front { pkg: github.com/relic-sync/relic-sync/internal/front, desc: a layer imports only those below it }
        service:
          files: ["${base-path}/service/**", "!$test"]
          deny:
            - *front
            - &app { pkg: github.com/relic-sync/relic-sync/internal/app, desc: a layer imports only those below it }
        engine:
          files: ["${base-path}/internal/engine/**", "!$test"]
          deny:
            - *front
            - *app
            - &service { pkg: github.com/relic-sync/relic-sync/service, desc: a layer imports only those below it }
        store:
          files: ["${base-path}/internal/store/**", "!$test"]
          deny:
            - *front
            - *app
            - *service
            - &engine { pkg: github.com/relic-sync/relic-sync/internal/engine, desc: a layer imports only those below it }
        libraries:
          files: ["${base-path}/validate/**", "${base-path}/gset/**", "${base-path}/gitstore/**", "${base-path}/watcher/**", "!$test"]
          deny:
            - *front
            - *app
            - *service
            - *engine
            - &store { pkg: github.com/relic-sync/relic-sync/internal/store, desc: a layer imports only those below it }
        model:
          files: ["${base-path}/internal/model/**", "!$test"]
          deny:
            - *front
            - *app
            - *service
            - *engine
            - *store
            - &validate { pkg: github.com/relic-sync/relic-sync/validate, desc: a layer imports only those below it }
            - &gset { pkg: github.com/relic-sync/relic-sync/gset, desc: a layer imports only those below it }
            - &gitstore { pkg: github.com/relic-sync/relic-sync/gitstore, desc: a layer imports only those below it }
            - &watcher { pkg: github.com/relic-sync/relic-sync/watcher, desc: a layer imports only those below it }
            - { pkg: github.com/relic-sync/relic-sync/internal/platform, desc: the model is pure }
        platform:
          files: ["${base-path}/internal/platform/**", "!$test"]
          deny:
            - *front
            - *app
            - *service
            - *engine
            - *store
            - *validate
            - *gset
            - *gitstore
            - *watcher
            - &model { pkg: github.com/relic-sync/relic-sync/internal/model, desc: a layer imports only those below it }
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
