version: "2"
run:
  build-tags: [services]
linters:
  default: standard
  enable: [depguard, errorlint, misspell, nilerr, nolintlint, revive, unconvert, usetesting]
  exclusions:
    presets: [std-error-handling]
  settings:
    revive:
      rules:
        - name: exported
          arguments: [disableStutteringCheck]
        - name: package-comments
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]
        - name: indent-error-flow
        - name: superfluous-else
        - name: unused-parameter
        - name: var-naming
    depguard:
      rules:
        sdk:
          files: ["**/streaming/**", "!$test"]
          list-mode: strict
          allow: [$gostd, github.com/riffle-mr/riffle/streaming]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
