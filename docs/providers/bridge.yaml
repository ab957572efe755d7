# Bridge's transfers. Written from Bridge's public documentation, and never tried against the
# live service: run tieout check, and look at how it maps your own rows.
providers:
  - name: bridge
    kind: mapped
    base_url: https://api.bridge.xyz
    api_key_env: BRIDGE_API_KEY
    auth: {header: Api-Key}
    lists:
      - {path: /v0/transfers, read: "/v0/transfers/{id}"}
    rows: data
    paging: {by: last_id, param: starting_after, size_param: limit, size: 100}
    fields:
      id: id
      reference: client_reference_id
      customer_id: on_behalf_of
      status: state
      source_amount: [receipt.initial_amount, amount]
      source_currency: source.currency
      target_amount: receipt.final_amount
      target_currency: destination.currency
      provider_fee: [receipt.exchange_fee, receipt.gas_fee]
      partner_fee: receipt.developer_fee
      fee_currency: source.currency     # assumed: the receipt takes its fees off the initial amount
      source_rail: source.payment_rail  # there is no type: the two rails imply it
      target_rail: destination.payment_rail
      hash: receipt.destination_tx_hash
      created_at: created_at
      updated_at: updated_at
    statuses:
      unfunded: awaiting_funds
      pending: in_review
      debited: [funds_received, payment_submitted]
      settled: payment_processed
      stranded: [undeliverable, refund_in_flight, refund_failed, missing_return_policy]
      returned: [returned, refunded]
      failed: canceled
      unknown: error
    rails:                              # one that is not listed makes its row unreadable
      bank: [ach, ach_push, ach_same_day, wire, sepa, spei, pix, swift, faster_payments]
      chain: [arbitrum, avalanche_c_chain, base, ethereum, optimism, polygon, solana, stellar, tron]
      wallet: bridge_wallet

books:
  file: books.csv
