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
    # The layers of docs/architecture.md.
    depguard:
      rules:
        sdk:
          files: ["**/streaming/**", "!$test"]
          list-mode: strict
          allow: [$gostd, github.com/riffle-mr/riffle/streaming]
        base:
          files: ["**/internal/sorter/**", "**/internal/lines/**", "**/internal/codec/**", "**/internal/frames/**", "**/internal/pages/**", "**/internal/proc/**", "**/internal/protofield/**", "**/internal/retry/**", "**/internal/scratch/**", "**/internal/shell/**", "**/internal/sqltext/**", "**/internal/status/**", "**/internal/textfile/**", "**/internal/version/**", "!$test"]
          deny:
            - {pkg: github.com/riffle-mr/riffle/internal/jobconf, desc: it is a higher layer}
            - {pkg: github.com/riffle-mr/riffle/internal/hadoopconf, desc: it is a higher layer}
            - {pkg: github.com/riffle-mr/riffle/internal/keys, desc: it is a higher layer}
            - {pkg: github.com/riffle-mr/riffle/internal/record, desc: it is a higher layer}
            - {pkg: github.com/riffle-mr/riffle/internal/seqfile, desc: it is a higher layer}
            - {pkg: github.com/riffle-mr/riffle/internal/storage, desc: it is a higher layer}
            - {pkg: github.com/riffle-mr/riffle/internal/importtsv, desc: it is a higher layer}
            - {pkg: github.com/riffle-mr/riffle/hfile, desc: it is a higher layer}
        forms:
          files: ["**/internal/sorter/**", "**/internal/lines/**", "**/internal/codec/**", "**/internal/frames/**", "**/internal/pages/**", "**/internal/proc/**", "**/internal/protofield/**", "**/internal/retry/**", "**/internal/scratch/**", "**/internal/shell/**", "**/internal/sqltext/**", "**/internal/status/**", "**/internal/textfile/**", "**/internal/version/**", "**/internal/jobconf/**", "**/internal/hadoopconf/**", "**/internal/keys/**", "**/internal/record/**", "**/internal/seqfile/**", "**/internal/storage/**", "**/internal/importtsv/**", "**/hfile/**", "!$test"]
          deny:
            - {pkg: github.com/riffle-mr/riffle/internal/sidecar, desc: it is a higher layer}
            - {pkg: github.com/riffle-mr/riffle/internal/display, desc: it is a higher layer}
        below-engine:
          files: ["**/internal/sorter/**", "**/internal/lines/**", "**/internal/codec/**", "**/internal/frames/**", "**/internal/pages/**", "**/internal/proc/**", "**/internal/protofield/**", "**/internal/retry/**", "**/internal/scratch/**", "**/internal/shell/**", "**/internal/sqltext/**", "**/internal/status/**", "**/internal/textfile/**", "**/internal/version/**", "**/internal/jobconf/**", "**/internal/hadoopconf/**", "**/internal/keys/**", "**/internal/record/**", "**/internal/seqfile/**", "**/internal/storage/**", "**/internal/importtsv/**", "**/hfile/**", "**/internal/sidecar/**", "**/internal/display/**", "**/internal/mysqlio/**", "**/internal/hbaseio/**", "**/internal/bulkload/**", "**/internal/hbase/**", "!$test"]
          deny:
            - {pkg: github.com/riffle-mr/riffle/localrun, desc: it is a higher layer}
            - {pkg: github.com/riffle-mr/riffle/internal/linesort, desc: it is a higher layer}
        below-plan:
          files: ["**/internal/sorter/**", "**/internal/lines/**", "**/internal/codec/**", "**/internal/frames/**", "**/internal/pages/**", "**/internal/proc/**", "**/internal/protofield/**", "**/internal/retry/**", "**/internal/scratch/**", "**/internal/shell/**", "**/internal/sqltext/**", "**/internal/status/**", "**/internal/textfile/**", "**/internal/version/**", "**/internal/jobconf/**", "**/internal/hadoopconf/**", "**/internal/keys/**", "**/internal/record/**", "**/internal/seqfile/**", "**/internal/storage/**", "**/internal/importtsv/**", "**/hfile/**", "**/internal/sidecar/**", "**/internal/display/**", "**/internal/mysqlio/**", "**/internal/hbaseio/**", "**/internal/bulkload/**", "**/internal/hbase/**", "**/localrun/**", "**/internal/linesort/**", "!$test"]
          deny:
            - {pkg: github.com/riffle-mr/riffle/internal/plan, desc: it is a higher layer}
            - {pkg: github.com/riffle-mr/riffle/internal/submit, desc: it is a higher layer}
        below-commands:
          files: ["**/internal/sorter/**", "**/internal/lines/**", "**/internal/codec/**", "**/internal/frames/**", "**/internal/pages/**", "**/internal/proc/**", "**/internal/protofield/**", "**/internal/retry/**", "**/internal/scratch/**", "**/internal/shell/**", "**/internal/sqltext/**", "**/internal/status/**", "**/internal/textfile/**", "**/internal/version/**", "**/internal/jobconf/**", "**/internal/hadoopconf/**", "**/internal/keys/**", "**/internal/record/**", "**/internal/seqfile/**", "**/internal/storage/**", "**/internal/importtsv/**", "**/hfile/**", "**/internal/sidecar/**", "**/internal/display/**", "**/internal/mysqlio/**", "**/internal/hbaseio/**", "**/internal/bulkload/**", "**/internal/hbase/**", "**/localrun/**", "**/internal/linesort/**", "**/internal/plan/**", "**/internal/submit/**", "!$test"]
          deny:
            - {pkg: github.com/riffle-mr/riffle/internal/cli, desc: it is a higher layer}
            - {pkg: github.com/riffle-mr/riffle/internal/check, desc: it is a higher layer}
            - {pkg: github.com/riffle-mr/riffle/internal/preflight, desc: it is a higher layer}
            - {pkg: github.com/riffle-mr/riffle/internal/report, desc: it is a higher layer}
            - {pkg: github.com/riffle-mr/riffle/internal/sqoop, desc: it is a higher layer}
        no-tables-in-the-engine:
          files: ["**/localrun/**", "**/internal/linesort/**", "!$test"]
          deny:
            - {pkg: github.com/riffle-mr/riffle/internal/sidecar, desc: an engine runs plain jobs}
        drivers:
          files: [$all, "!$test", "!**/internal/mysqlio/**", "!**/internal/hbaseio/**", "!**/internal/bulkload/**", "!**/internal/hbase/**", "!**/cmd/mysql-io/**", "!**/cmd/hbase-io/**", "!**/hack/**", "!**/e2e/**"]
          deny:
            - {pkg: github.com/riffle-mr/riffle/internal/mysqlio, desc: only a side-car links a driver}
            - {pkg: github.com/riffle-mr/riffle/internal/hbase, desc: only a side-car links a driver}
            - {pkg: github.com/riffle-mr/riffle/internal/bulkload, desc: only a side-car links a driver}
            - {pkg: github.com/go-sql-driver/mysql, desc: only a side-car links a driver}
            - {pkg: github.com/tsuna/gohbase, desc: only a side-car links a driver}
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
