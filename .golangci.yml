version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocognit
    - lll
    - misspell
    - nilerr
    - revive
    - unconvert
    - usestdlibvars
  settings:
    gocognit:
      min-complexity: 35
    lll:
      line-length: 120
    depguard:
      # The import order of docs/architecture.md. Tests, and the stand-ins that only they use, are free of it.
      rules:
        text-cache-kube:
          list-mode: lax
          files: ["**/internal/text/**", "**/internal/cache/**", "**/internal/kube/**", "!$test"]
          allow:
            - github.com/syncmend/syncmend/internal/text
            - github.com/syncmend/syncmend/internal/cache
            - github.com/syncmend/syncmend/internal/kube
          deny:
            - pkg: github.com/syncmend/syncmend
        argo:
          list-mode: lax
          files: ["**/internal/argo/**", "!$test"]
          allow:
            - github.com/syncmend/syncmend/internal/text
            - github.com/syncmend/syncmend/internal/cache
            - github.com/syncmend/syncmend/internal/kube
            - github.com/syncmend/syncmend/internal/argo
          deny:
            - pkg: github.com/syncmend/syncmend
        model:
          list-mode: lax
          files: ["**/internal/model/**", "!$test"]
          allow:
            - github.com/syncmend/syncmend/internal/text
            - github.com/syncmend/syncmend/internal/cache
            - github.com/syncmend/syncmend/internal/kube
            - github.com/syncmend/syncmend/internal/argo
            - github.com/syncmend/syncmend/internal/model
          deny:
            - pkg: github.com/syncmend/syncmend
        source-config:
          list-mode: lax
          files: ["**/internal/source/**", "**/internal/config/**", "!$test"]
          allow:
            - github.com/syncmend/syncmend/internal/text
            - github.com/syncmend/syncmend/internal/cache
            - github.com/syncmend/syncmend/internal/kube
            - github.com/syncmend/syncmend/internal/argo
            - github.com/syncmend/syncmend/internal/model
            - github.com/syncmend/syncmend/internal/source
            - github.com/syncmend/syncmend/internal/config
          deny:
            - pkg: github.com/syncmend/syncmend
        repo:
          list-mode: lax
          files: ["**/internal/repo/**", "!$test"]
          allow:
            - github.com/syncmend/syncmend/internal/text
            - github.com/syncmend/syncmend/internal/cache
            - github.com/syncmend/syncmend/internal/kube
            - github.com/syncmend/syncmend/internal/argo
            - github.com/syncmend/syncmend/internal/model
            - github.com/syncmend/syncmend/internal/source
            - github.com/syncmend/syncmend/internal/config
            - github.com/syncmend/syncmend/internal/repo
          deny:
            - pkg: github.com/syncmend/syncmend
        observe:
          list-mode: lax
          files: ["**/internal/observe/**", "!$test"]
          allow:
            - github.com/syncmend/syncmend/internal/text
            - github.com/syncmend/syncmend/internal/cache
            - github.com/syncmend/syncmend/internal/kube
            - github.com/syncmend/syncmend/internal/argo
            - github.com/syncmend/syncmend/internal/model
            - github.com/syncmend/syncmend/internal/source
            - github.com/syncmend/syncmend/internal/config
            - github.com/syncmend/syncmend/internal/observe
          deny:
            - pkg: github.com/syncmend/syncmend
        analysis:
          list-mode: lax
          files: ["**/internal/analysis/**", "!$test"]
          allow:
            - github.com/syncmend/syncmend/internal/text
            - github.com/syncmend/syncmend/internal/cache
            - github.com/syncmend/syncmend/internal/kube
            - github.com/syncmend/syncmend/internal/argo
            - github.com/syncmend/syncmend/internal/model
            - github.com/syncmend/syncmend/internal/analysis
            - net/netip # it only parses addresses
          deny:
            - pkg: github.com/syncmend/syncmend
            - pkg: os
            - pkg: net
            - pkg: io/ioutil
            - pkg: path/filepath
        engine:
          list-mode: lax
          files: ["**/internal/engine/**", "!$test"]
          allow:
            - github.com/syncmend/syncmend/internal/text
            - github.com/syncmend/syncmend/internal/cache
            - github.com/syncmend/syncmend/internal/kube
            - github.com/syncmend/syncmend/internal/argo
            - github.com/syncmend/syncmend/internal/model
            - github.com/syncmend/syncmend/internal/source
            - github.com/syncmend/syncmend/internal/config
            - github.com/syncmend/syncmend/internal/repo
            - github.com/syncmend/syncmend/internal/observe
            - github.com/syncmend/syncmend/internal/analysis
            - github.com/syncmend/syncmend/internal/engine
          deny:
            - pkg: github.com/syncmend/syncmend
        repair:
          list-mode: lax
          files: ["**/internal/repair/**", "!$test"]
          allow:
            - github.com/syncmend/syncmend/internal/text
            - github.com/syncmend/syncmend/internal/cache
            - github.com/syncmend/syncmend/internal/kube
            - github.com/syncmend/syncmend/internal/argo
            - github.com/syncmend/syncmend/internal/model
            - github.com/syncmend/syncmend/internal/source
            - github.com/syncmend/syncmend/internal/config
            - github.com/syncmend/syncmend/internal/repo
            - github.com/syncmend/syncmend/internal/observe
            - github.com/syncmend/syncmend/internal/analysis
            - github.com/syncmend/syncmend/internal/engine
            - github.com/syncmend/syncmend/internal/repair
          deny:
            - pkg: github.com/syncmend/syncmend
        report-rehearse-forge:
          list-mode: lax
          files: ["**/internal/report/**", "**/internal/rehearse/**", "**/internal/forge/**", "!$test", "!**/githubtest/**"]
          deny:
            - pkg: github.com/syncmend/syncmend/internal/incident
            - pkg: github.com/syncmend/syncmend/internal/action
            - pkg: github.com/syncmend/syncmend/internal/server
            - pkg: github.com/syncmend/syncmend/bot
            - pkg: github.com/syncmend/syncmend/detect
            - pkg: github.com/syncmend/syncmend/patch
            - pkg: github.com/syncmend/syncmend/internal/cli
            - pkg: github.com/syncmend/syncmend/internal/dev
        incident:
          list-mode: lax
          files: ["**/internal/incident/**", "!$test"]
          deny:
            - pkg: github.com/syncmend/syncmend/internal/action
            - pkg: github.com/syncmend/syncmend/internal/server
            - pkg: github.com/syncmend/syncmend/bot
            - pkg: github.com/syncmend/syncmend/detect
            - pkg: github.com/syncmend/syncmend/patch
            - pkg: github.com/syncmend/syncmend/internal/cli
            - pkg: github.com/syncmend/syncmend/internal/dev
        action-server-doctor:
          list-mode: lax
          files: ["**/internal/action/**", "**/internal/server/**", "**/internal/doctor/**", "!$test", "!**/dbtest/**"]
          deny:
            - pkg: github.com/syncmend/syncmend/bot
            - pkg: github.com/syncmend/syncmend/detect
            - pkg: github.com/syncmend/syncmend/patch
            - pkg: github.com/syncmend/syncmend/internal/cli
            - pkg: github.com/syncmend/syncmend/internal/dev
        bot-detect-patch:
          list-mode: lax
          files: ["**/bot/**", "**/detect/**", "**/patch/**", "!$test"]
          deny:
            - pkg: github.com/syncmend/syncmend/internal/cli
            - pkg: github.com/syncmend/syncmend/internal/dev
        cli:
          list-mode: lax
          files: ["**/internal/cli/**", "!$test"]
          deny:
            - pkg: github.com/syncmend/syncmend/internal/dev
        prompts:
          list-mode: lax
          files: ["**/prompts/**", "!$test"]
          allow:
            - github.com/syncmend/syncmend/internal/text
          deny:
            - pkg: github.com/syncmend/syncmend
        cmd:
          list-mode: lax
          files: ["**/cmd/syncmend/**", "!$test"]
          deny:
            - pkg: github.com/syncmend/syncmend/internal/dev
  exclusions:
    rules:
      # A row of a test's table reads best on one line.
      - path: _test\.go
        linters: [lll]
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
