package lumx

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/goccy/go-json"
	"github.com/google/uuid"

	"tieout/internal/word"
	"tieout/ledger"
)

// The events that report a compliance hold.
const (
	CustomerHeld = "customer.rfi"
	AccountHeld  = "account.rfi"
)

// ReadEvent says what a webhook's body is about, as far as that can be told. An event of a
// type that is not known is taken to be about a payment.
func ReadEvent(body []byte) ledger.Event {
	var envelope struct {
		EventType text
		Data      struct{ ID, CustomerID text }
	}
	_ = json.Unmarshal(body, &envelope) // one that cannot be read is still kept
	key := func(value text) string {
		if len(value) > ledger.MaxKeyLength {
			return ""
		}
		return ledger.Key(string(value))
	}
	event := ledger.Event{Type: strings.ToLower(key(envelope.EventType)), Body: body}
	switch resource, _, _ := strings.Cut(event.Type, "."); resource {
	case "customer":
		event.Customer = key(envelope.Data.ID)
	case "account":
		event.Customer, event.Account = key(envelope.Data.CustomerID), key(envelope.Data.ID)
	default:
		event.Payment = key(envelope.Data.ID)
	}
	return event
}

// EventFor returns the event that tells of a payment as it stands. Its id is the same for
// as long as the payment is.
func EventFor(provider ledger.Name, record *ledger.Record) (ledger.Event, error) {
	kind := word.Fold(record.Type.String()) + "." + strings.ToLower(record.Step.String())
	id := uuid.NewSHA1(uuid.NameSpaceURL, fmt.Appendf(nil, "tieout:%s/%s/%s/%d", provider, record.ID, kind, record.Updated))
	var data bytes.Buffer
	err := json.Compact(&data, record.JSON)
	body := fmt.Appendf(nil, `{"eventId":%q,"eventType":%q,"data":%s}`, id, kind, &data)
	return ledger.Event{Provider: provider, ID: id.String(), Type: kind, Payment: record.ID, Body: body}, err
}
