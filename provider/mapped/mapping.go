// Package mapped reads a provider that the configuration describes: one mapping from its
// fields and words to a ledger payment, applied to the rows of a REST list or of an export.
package mapped

import (
	"errors"
	"maps"
	"regexp"
	"slices"

	"tieout/internal/table"
	"tieout/internal/word"
	"tieout/ledger"
	"tieout/ledger/money"
)

// Mapping says how a provider's row becomes a payment. Words are keyed as word.Fold writes them.
type Mapping struct {
	Provider ledger.Name
	// Fields gives the columns, or dotted JSON paths, that hold each field. Of several, the
	// first that is filled counts, but fees are added up.
	Fields   map[Field][]string
	Defaults map[Field]string
	Statuses map[string]Status
	Types    map[string]Direction
	Rails    map[string]End
	// MinorUnits gives the decimals that whole-number amounts leave out; the zero Currency
	// stands for any other. Where it is empty, amounts are written out.
	MinorUnits  map[money.Currency]uint8
	Pattern     Pattern
	Environment ledger.Environment
	Format      table.Format
}

// Field is something that a row may say.
type Field string

// The fields; docs/providers.md says what each holds.
const (
	ID               Field = "id"
	Reference        Field = "reference"
	IdempotencyKey   Field = "idempotency_key"
	Quote            Field = "quote_id"
	Customer         Field = "customer_id"
	Type             Field = "type"
	State            Field = "status"
	Reason           Field = "reason"
	SourceAmount     Field = "source_amount"
	SourceCurrency   Field = "source_currency"
	TargetAmount     Field = "target_amount"
	TargetCurrency   Field = "target_currency"
	ProviderFee      Field = "provider_fee"
	PartnerFee       Field = "partner_fee"
	FeeCurrency      Field = "fee_currency"
	ReturnedAmount   Field = "returned_amount"
	ReturnedCurrency Field = "returned_currency"
	Rail             Field = "rail"
	SourceRail       Field = "source_rail"
	TargetRail       Field = "target_rail"
	Hash             Field = "hash"
	EndToEnd         Field = "end_to_end_id"
	CreatedAt        Field = "created_at"
	UpdatedAt        Field = "updated_at"
	Environment      Field = "environment"
)

// Defaultable lists the fields that may be the same on every row.
var Defaultable = []Field{Type, Rail, Customer, SourceCurrency, TargetCurrency, FeeCurrency, ReturnedCurrency}

var fields = append([]Field{ID, Reference, IdempotencyKey, Quote, State, Reason, SourceAmount, TargetAmount, ProviderFee, PartnerFee,
	ReturnedAmount, SourceRail, TargetRail, Hash, EndToEnd, CreatedAt, UpdatedAt, Environment}, Defaultable...)

// UnmarshalText reads a field's name.
func (f *Field) UnmarshalText(text []byte) error { return word.OneOf(f, text, fields) }

func (f Field) summed() bool { return f == ProviderFee || f == PartnerFee }

// Status is what a provider's status word means: a state, and for some where the money is.
type Status string

var statuses = map[Status]ledger.Payment{
	"unfunded": {State: ledger.Pending, Unfunded: true},
	"pending":  {State: ledger.Pending},
	"debited":  {State: ledger.Pending, Debited: true},
	"sent":     {State: ledger.Settled},
	"settled":  {State: ledger.Settled},
	"failed":   {State: ledger.Failed},
	"stranded": {State: ledger.Failed, Debited: true},
	"expired":  {State: ledger.Expired},
	"returned": {State: ledger.Returned},
	"unknown":  {State: ledger.Unknown},
}

// State returns the state that the status is.
func (s Status) State() ledger.State { return statuses[s].State }

// UnmarshalText reads a status's name.
func (s *Status) UnmarshalText(text []byte) error {
	return word.OneOf(s, text, slices.Sorted(maps.Keys(statuses)))
}

// Direction is a payment's type and, of a transfer, which way it goes.
type Direction string

// The directions.
const (
	OnRamp      Direction = "on_ramp"
	OffRamp     Direction = "off_ramp"
	TransferOut Direction = "transfer_out"
	TransferIn  Direction = "transfer_in"
)

var types = map[Direction]ledger.Type{OnRamp: ledger.OnRamp, OffRamp: ledger.OffRamp, TransferOut: ledger.Transfer, TransferIn: ledger.Transfer}

// UnmarshalText reads a direction's name.
func (d *Direction) UnmarshalText(text []byte) error {
	return word.OneOf(d, text, slices.Sorted(maps.Keys(types)))
}

// End is the sort of place at one end of a payment.
type End string

// The ends.
const (
	Bank   End = "bank"
	Chain  End = "chain"  // an address on a blockchain
	Wallet End = "wallet" // one that the provider keeps
)

// UnmarshalText reads an end's name.
func (e *End) UnmarshalText(text []byte) error {
	return word.OneOf(e, text, []End{Bank, Chain, Wallet})
}

// Pattern takes the reference out of a key such as order-7-retry2. The zero Pattern changes nothing.
type Pattern struct{ expression *regexp.Regexp }

// UnmarshalText reads a regular expression, which must fit a whole key.
func (p *Pattern) UnmarshalText(text []byte) (err error) {
	if p.expression, err = regexp.Compile(`^(?:` + string(text) + `)$`); err != nil || p.expression.NumSubexp() == 0 {
		return errors.New(`is not a regular expression with the reference in brackets, such as (.+)-retry\d+`)
	}
	return nil
}

// Reference returns the first bracketed part of a key that fits, or else the whole key.
func (p Pattern) Reference(key string) string {
	if p.expression != nil {
		if parts := p.expression.FindStringSubmatch(key); parts != nil && parts[1] != "" {
			return ledger.Key(parts[1])
		}
	}
	return key
}

// Has reports whether the mapping gives a field a value.
func (m *Mapping) Has(f Field) bool { return len(m.Fields[f]) > 0 || m.Defaults[f] != "" }
