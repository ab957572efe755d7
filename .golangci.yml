version: "2"
linters:
  enable: [bodyclose, depguard, errorlint, forbidigo, gocritic, misspell, nilerr, revive, unconvert, unparam, usestdlibvars]
  settings:
    errcheck:
      exclude-functions: # nothing is lost if these fail
        - (*database/sql.DB).Close
        - (*database/sql.Rows).Close
        - (*database/sql.Stmt).Close
        - (*database/sql.Tx).Rollback
        - (*github.com/jmoiron/sqlx.Stmt).Close
        - (*github.com/xuri/excelize/v2.File).Close
        - (*tieout/internal/table.Table).Close
        - (*tieout/jobs.Results).Close
        - (*tieout/jobs.Scheduled).Close
        - (*tieout/ledger/store.Store).Close
        - (tieout/ledger/posting.Ledger).Close
        - (io.ReadCloser).Close
        - (*os.File).Close # where it was written, the error is checked
    forbidigo:
      forbid:
        - {pattern: Float64, msg: money is never a float}
    misspell:
      ignore-rules: [spelt, depositos, descripcion, comision]
    # Imports run one way: cmd, jobs, then provider and reports, then ledger.
    depguard:
      rules:
        jobs:
          files: ["**/jobs/**"]
          deny: [{pkg: tieout/cmd}]
        provider:
          files: ["**/provider/**"]
          deny: [{pkg: tieout/cmd}, {pkg: tieout/jobs}, {pkg: tieout/reports}]
        reports:
          files: ["**/reports/**"]
          deny: [{pkg: tieout/cmd}, {pkg: tieout/jobs}, {pkg: tieout/provider}]
        ledger:
          files: ["**/ledger/**"]
          deny: [{pkg: tieout/cmd}, {pkg: tieout/jobs}, {pkg: tieout/provider}, {pkg: tieout/reports}]
        internal:
          files: ["**/internal/**"]
          deny: [{pkg: tieout/cmd}, {pkg: tieout/jobs}, {pkg: tieout/provider}, {pkg: tieout/reports}, {pkg: tieout/ledger}]
        store:
          files: ["$all", "!**/jobs/**"]
          deny: [{pkg: tieout/ledger/store, desc: only jobs uses the store}]
        pure:
          files: ["**/ledger/match/**", "**/ledger/journal/**", "**/ledger/transit/**", "**/ledger/period/**", "**/ledger/audit/**"]
          deny: [{pkg: os}, {pkg: io}, {pkg: net}, {pkg: database}, {pkg: tieout/ledger/books}, {pkg: tieout/ledger/statement}, {pkg: tieout/internal/table}]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
