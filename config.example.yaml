# Every setting of tieout. What is switched off with # is optional, and shows its default
# or an example. Paths are relative to this file. An unknown key is an error.
#
# A secret is never written here. Name the environment variable that holds it (…_env), or
# change the key's ending to _file and name a file.

timezone: America/Sao_Paulo     # of the books and the reports; UTC if left out
store: tieout.db                # a file, or a postgres:// URL; store_env keeps a URL's password out of here
reports: reports                # the folder for workbooks

#since: 2026-01-01              # payments last changed before this day are out of scope
#closed_through: 2026-11-30     # no correction is dated on or before this day

providers:
  - name: lumx
    kind: lumx
    base_url: https://api.lumx.io   # the sandbox is https://api-sandbox.lumx.io; plain http only to loopback
    api_key_env: LUMX_API_KEY
    reference_key: reference        # where your reference is in the metadata; dots for nesting
    requests_per_second: 10         # a ceiling; tieout slows further on 429
    #concurrency: 16                # customers read at once
    #timeout: 30s                   # for one request
    #tries: 7                       # for one request, after errors
    #resume_within: 2h              # an interrupted sweep that began longer ago starts again
    #one_list: false                # true reads everyone's payments as one list; see docs/lumx.md
    #environment: live              # or sandbox; needed only where a proxy hides it from base_url
    #webhook_secret_env: LUMX_WEBHOOK_SECRET   # only for tieout listen; see docs/events.md
  # Any other provider has kind: mapped; docs/providers.md lists its keys.

books:
  # A CSV or xlsx file with one row for each payment. For PostgreSQL, put in its place
  # dsn_env: BOOKS_DSN and query: SELECT id, reference, provider_id, status, … FROM payments
  file: books.csv
  #sheet: Payments              # needed only where several sheets have the table

  # tieout's name on the left, yours on the right. Case, spaces and accents do not matter.
  #columns:
  #  id: Payment no
  #  source_amount: Valor
  #statuses:
  #  settled: [paid, completed]
  #  pending: processing
  #types:
  #  on_ramp: deposit
  #  off_ramp: [withdrawal, payout]

  # Needed only where no cell in a column shows how to read 1.234 or 03/04/2026.
  #decimal: ","
  #date_order: day_first        # or month_first
  #timezone: UTC                # of times that name no zone; by default the one above

  #decimals: 2                  # if the books round; or by currency: {USDC: 2}
  #currencies: {USDC: USD}      # if the books carry one currency as another
  #payouts_booked: when_sent    # or at_request: when a payout leaves the wallet in the books

  #lines:                       # the ledger's own lines; see docs/corrections.md
  #  file: lines.csv            # or query, on the database of dsn_env
  #  columns: {books_id: Payment no}
  #balances:                    # the books' own wallet balances; see docs/close.md
  #  file: balances.csv         # or query

#close:
#  opening:                     # the books' balances at the start of the first month
#    month: 2026-10
#    file: opening.csv          # or balances: {CUSTOMER: {USDC: 1200.50}}
#  outlier_percent: 2
#  fees:                        # the provider's agreed fees; the first line that fits counts
#    - {type: off_ramp, rail: SWIFT, currency: USD, from: 2026-10-01, basis_points: 15, flat: 25}
#    - {provider: lumx, basis_points: 15, flat: 1}   # by default, the first provider's
#rates:                         # adds a reporting currency to the pack
#  file: rates.csv
#  currency: USD
#  columns: {rate: Closing}     # this, opening, lines and balances also take sheet, decimal and date_order
#export:                        # for xero, quickbooks and netsuite
#  carry: {USDC: USD, BRL: rates}
#  tax_rate: Tax Exempt         # Xero's name for none
#  subsidiary: Parent Company   # NetSuite's
#  date_order: day_first        # by default, dates that cannot be misread

#wallets: own                   # or customers: whose money the wallets hold
#owners: [Treasury, Support]    # offered in the workbook's Owner column

# Where approved corrections go; see docs/posting.md. For PostgreSQL, put in place of these
# dsn_env: LEDGER_DSN and, if you like, statement: INSERT INTO … WHERE correction_id = $1
#corrections:
#  post:
#    url: https://ledger.example.com/entries
#    token_env: LEDGER_TOKEN
#    token_header: X-Api-Key    # by default Authorization, as a bearer token
#    timeout: 30s
#    tries: 7

# Your own webhook handler, for tieout replay; see docs/events.md.
#replay:
#  url: https://app.example.com/webhooks/lumx
#  secret_env: REPLAY_SECRET

# Running unattended; see docs/operations.md.
#schedule:
#  run: "0 2 * * *"             # a cron line, or @every 6h
#  balances: "0 0 1 * *"
#  close: "0 6 2 * *"           # drafts last month's close; off if left out
#  tries: 4
#  retry_after: 30m
#alerts:
#  severity: high               # new findings from this one up
#  every_morning: false         # true to hear of each day's first run, even with no news
#  webhook:
#    url_env: SLACK_WEBHOOK_URL
#  mail:
#    host: smtp.example.com
#    port: 587
#    security: starttls         # or tls, or none
#    username: tieout
#    password_env: SMTP_PASSWORD
#    from: tieout@example.com
#    to: [finance@example.com]
#monitoring:
#  log: text                    # or json; if left out, run logs only warnings
#  textfile: /var/lib/node_exporter/tieout.prom
#  heartbeat:
#    url_env: HEARTBEAT_URL     # or url
#network:
#  proxy: http://proxy.internal:3128   # proxy_env, if it has a password
#  no_proxy: [ledger.internal, 10.0.0.0/8]
#  ca_file: company-ca.pem
#keep_reports: 90d              # by default, all are kept

#matching:
#  timing: 15m                  # a difference this recent is timing, not a finding
#  stuck_after: 3d
#  swift_stuck_after: 10d
#  shared_references: false     # true if several payments may be paid under one reference

#rails:
#  SWIFT:                       # "default" stands for any rail that tieout does not know; a new one needs its days
#    days: 5                    # business days until a payout is presumed credited
#    require_evidence: true     # never presume it: overdue is then a finding
#    calendar: US               # whose business days: BR, MX, CO, VE, US, GB or TARGET
#holidays:                      # beside those that tieout knows
#  BR: [2026-12-24, 2026-12-31]

# Bank statements and confirmations; see docs/payouts.md. Only CSV and xlsx files need
# anything but the folder.
#evidence:
#  folder: statements           # imported on each run
#  columns:                     # a list, where your banks differ
#    date: [Posted, Dia]
#    description: Narration
#  outcomes:
#    credited: [paid, ok]
#  currency: BRL                # of a file that names none
#  decimal: ","
#  date_order: day_first
#  sheet: Statement

# Your account code for each role; docs/corrections.md lists the roles.
#accounts:
#  wallet: {USDC: 1120, default: 1129}
#  fees: 6210
