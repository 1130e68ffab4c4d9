version: "2"

run:
  timeout: 15m
  build-tags: [replicated]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - nilerr
    - nolintlint
    - rowserrcheck
    - unconvert

  settings:
    errorlint:
      errorf: false # %v keeps a cause out of the chain on purpose

    # Imports point inward: faces to operations to actors to domain and runtime.
    depguard:
      rules:
        runtime:
          list-mode: lax
          files: ["${base-path}/runtime/**", "!$test"]
          allow:
            - github.com/tranche-billing/tranche/runtime
          deny:
            - { pkg: github.com/tranche-billing/tranche, desc: the runtime knows nothing of billing or of a database }
            - { pkg: gorm.io, desc: the runtime reaches storage through its Store interface }
            - { pkg: github.com/labstack/echo, desc: the runtime serves no HTTP }
        domain:
          list-mode: lax
          files: ["${base-path}/domain/**", "!$test"]
          allow:
            - github.com/tranche-billing/tranche/domain
          deny:
            - { pkg: github.com/tranche-billing/tranche, desc: the domain imports only the domain }
            - { pkg: gorm.io, desc: the domain does no I/O }
            - { pkg: github.com/labstack/echo, desc: the domain does no I/O }
            - { pkg: net/http, desc: the domain does no I/O }
        actors:
          list-mode: lax
          files: ["${base-path}/actors/**", "${base-path}/internal/courier/**", "!$test"]
          deny:
            - { pkg: gorm.io, desc: actors declare the storage that they need as interfaces }
            - { pkg: github.com/tranche-billing/tranche/persistence, desc: actors declare the storage that they need as interfaces }
            - { pkg: github.com/tranche-billing/tranche/internal/books, desc: actors declare the storage that they need as interfaces }
            - { pkg: github.com/labstack/echo, desc: actors know nothing of the faces }
            - { pkg: github.com/tranche-billing/tranche/api, desc: actors know nothing of the faces }
            - { pkg: github.com/tranche-billing/tranche/web, desc: actors know nothing of the faces }
        faces:
          list-mode: lax
          files: ["${base-path}/api/**", "${base-path}/web/**", "!$test"]
          deny:
            - { pkg: gorm.io, desc: the API and the dashboard go through operations }
            - { pkg: github.com/tranche-billing/tranche/persistence, desc: the API and the dashboard go through operations }
        persistence:
          list-mode: lax
          files: ["${base-path}/persistence/**", "!$test"]
          allow:
            - github.com/tranche-billing/tranche/persistence
            - github.com/tranche-billing/tranche/runtime
          deny:
            - { pkg: github.com/tranche-billing/tranche, desc: persistence knows nothing of billing }

  exclusions:
    presets: [std-error-handling]
    rules:
      - path: _test\.go
        linters: [bodyclose]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
