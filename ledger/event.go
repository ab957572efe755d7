package ledger

// Event is a webhook. It says that something changed; only the provider's API says what is true.
type Event struct {
	Provider Name    `json:"provider"`
	ID       string  `json:"webhook_id"`
	Type     string  `json:"event_type"`
	Payment  string  `json:"provider_id,omitempty"`
	Customer string  `json:"customer_id,omitempty"` // of an event that is about no payment
	Account  string  `json:"account_id,omitempty"`
	Received Instant `json:"received_at,omitempty"`
	Body     []byte  `json:"-"`
}
