# An export of a payouts API that pays by pago movil. The API documents no export, so the column
# names and status words here are assumed: change them to those in your file.
# Each program is a provider of its own, and its test records need a store of their own.
providers:
  - name: payouts
    kind: mapped
    environment: live
    file: exports/payouts_{from}_{through}.csv   # such as payouts_2026-11-01_2026-11-30.csv
    fields:
      id: id
      idempotency_key: idempotency_key  # your own transaction id, and so the reference
      quote_id: quote_id
      status: status
      reason: error_code
      source_amount: amount
      source_currency: currency
      target_amount: amount_ves
      provider_fee: fee
      fee_currency: currency
      environment: mode                 # a test row in a live file stops it being used
      created_at: created_at
      updated_at: updated_at
    defaults: {type: off_ramp, rail: pago_movil, target_currency: VES}
    reference_pattern: '(.+)-retry\d+'  # a retry after a failure has a new key
    statuses:
      pending: processing
      settled: succeeded

books:
  file: books.csv
