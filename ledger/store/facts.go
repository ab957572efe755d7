package store

import (
	"cmp"
	"strconv"
	"strings"

	"tieout/ledger"
	"tieout/ledger/money"
)

// Every run loads every payment, and a driver's cost is by the column. So what no query
// looks at is kept in one: as text, with a NUL after each field. The order is the store's
// format. A new field goes at the end, and is empty in older rows.

const paymentColumns = `version, id, reference, facts`

func paymentValues(p *ledger.Payment, more ...any) []any {
	return append([]any{int64(p.Version), p.ID, p.Reference, packFacts(p)}, more...)
}

func paymentFields(p *ledger.Payment, more ...any) []any {
	return append([]any{&p.Version, &p.ID, &p.Reference, asFacts{p}}, more...)
}

type facts struct {
	names   [8]*ledger.Name
	amounts [6]*money.Amount
	times   [4]*ledger.Instant
	marks   [4]*bool
}

func factsOf(p *ledger.Payment) facts {
	return facts{
		[...]*ledger.Name{&p.Step, &p.Note, &p.Rail.Name, &p.Customer, &p.From, &p.To, &p.Key, &p.Quote},
		[...]*money.Amount{&p.Source, &p.Target, &p.ProviderFee, &p.PartnerFee, &p.Returned, &p.Rate},
		[...]*ledger.Instant{&p.Created, &p.Updated, &p.PaidAt, &p.Noticed},
		[...]*bool{&p.Unfunded, &p.Debited, &p.Bare, &p.Feeless},
	}
}

func packFacts(p *ledger.Payment) []byte {
	packed, f := make([]byte, 0, 256), factsOf(p)
	add := func(text string) { packed = append(append(packed, text...), 0) }
	add(p.Type.String())
	add(p.State.String())
	add(p.EndToEnd)
	add(strconv.FormatUint(uint64(p.Trace), 10))
	for _, name := range f.names {
		add(name.String())
	}
	for _, amount := range f.amounts {
		add(amount.Text())
	}
	for _, at := range f.times {
		add(strconv.FormatInt(int64(*at), 10))
	}
	for _, mark := range f.marks {
		add(strconv.FormatBool(*mark)[:1])
	}
	return packed
}

// asFacts scans what packFacts wrote.
type asFacts struct{ *ledger.Payment }

func (p asFacts) Scan(column any) (err error) {
	packed, _ := column.([]byte)
	rest, f := string(packed), factsOf(p.Payment)
	next := func() (field string) {
		field, rest, _ = strings.Cut(rest, "\x00")
		return field
	}
	number := func() int64 {
		n, wrong := strconv.ParseInt(next(), 10, 64)
		err = cmp.Or(err, wrong)
		return n
	}
	err = cmp.Or(p.Type.UnmarshalText([]byte(next())), p.State.UnmarshalText([]byte(next())))
	p.EndToEnd, p.Trace = strings.Clone(next()), uint32(number())
	for _, name := range f.names {
		*name = ledger.NameOf(next())
	}
	for _, amount := range f.amounts {
		var wrong error
		if *amount, wrong = money.ParseText(next()); wrong != nil {
			return wrong
		}
	}
	for _, at := range f.times {
		*at = ledger.Instant(number())
	}
	for _, mark := range f.marks {
		*mark = next() == "t"
	}
	return err
}
