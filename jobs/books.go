package jobs

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"tieout/internal/word"
	"tieout/ledger"
	"tieout/ledger/books"
)

var noProvider = ledger.NameOf("it names no provider, and its id and reference do not show which it is; add a provider column to the books")

// divide gives each provider its rows, and counts those that name none of them. A row that
// names no provider goes to the one that has its payment or, failing that, to one that may
// have it unseen, which unseen says.
func divide(snapshot *books.Snapshot, all accounts, registers []*ledger.Register, unseen func(*ledger.Row) *account) (shares map[ledger.Name]ledger.Books, elsewhere int) {
	named := map[ledger.Name]*account{} // however the books spell it
	byReference := sync.OnceValue(func() map[string]*account { return referenced(all, registers) })
	rows := map[*account][]*ledger.Row{}
	for _, row := range snapshot.Rows {
		a, met := named[row.Provider]
		switch {
		case row.Provider == 0 && len(all) > 1:
			if a = cmp.Or(holder(row, all, registers, byReference), unseen(row)); a == nil {
				if a = all[0]; !row.Unreadable() && !row.State.Void() {
					row.Problem = noProvider
				}
			}
		case !met:
			if i := slices.IndexFunc(all, func(a *account) bool {
				return row.Provider == 0 || word.Fold(a.name.String()) == word.Fold(row.Provider.String())
			}); i >= 0 {
				a = all[i]
			}
			named[row.Provider] = a
		}
		if rows[a] = append(rows[a], row); a != nil {
			row.Reference = a.settings.ReferencePattern.Value.Reference(row.Reference)
		}
	}
	shares = map[ledger.Name]ledger.Books{}
	for _, a := range all {
		share := snapshot.Books
		if share.Rows = rows[a]; a != all[0] {
			share.Rowless = nil
		}
		shares[a.name] = share
	}
	return shares, len(rows[nil])
}

// holder returns the one provider that has a row's id or, failing that, its reference.
func holder(row *ledger.Row, all accounts, registers []*ledger.Register, byReference func() map[string]*account) (found *account) {
	for i, register := range registers {
		if _, has := register.Find(row.ProviderID); has && found != nil {
			return nil
		} else if has {
			found = all[i]
		}
	}
	for _, a := range all {
		if found == nil && byReference()[a.settings.ReferencePattern.Value.Reference(row.Reference)] == a {
			found = a
		}
	}
	return found
}

// referenced returns the provider that has each reference, or nil where several do.
func referenced(all accounts, registers []*ledger.Register) map[string]*account {
	holders := map[string]*account{"": nil}
	for i, register := range registers {
		for _, p := range register.Payments {
			if other, met := holders[p.Reference]; !met {
				holders[p.Reference] = all[i]
			} else if other != all[i] {
				holders[p.Reference] = nil
			}
		}
	}
	return holders
}

func farSmaller(count, before int) bool {
	lost := before - count
	return lost >= 5 && lost >= count || lost >= 100 && lost*10 > before
}

// shortBooks says why the books look cut short, if they do: a broken query or export must
// not become a proposal to book everything again.
func shortBooks(b *books.Snapshot, earlier []ledger.Run, accepted bool) string {
	var last ledger.Run
	for _, run := range earlier {
		if run.HasResult() && !run.BooksShort {
			last = run
		}
	}
	short := func(what, unit string, count, before int) string {
		const advice = "What they lack was not judged. Check the query or the export"
		switch {
		case count == 0:
			return fmt.Sprintf("%s came back empty. %s.", what, advice)
		case !accepted && farSmaller(count, before):
			return fmt.Sprintf("%s came back with %d %s, and had %d in run %d. %s; if they really are smaller, run once with --accept-smaller-books.",
				what, count, unit, before, last.Number, advice)
		}
		return ""
	}
	problem := short("The books", "rows", len(b.Rows), last.BooksRows)
	if problem == "" && b.Ledger != nil && (b.Ledger.Count > 0 || !accepted && slices.ContainsFunc(b.Rows, func(r *ledger.Row) bool { return r.State.Paid() })) {
		problem = short("The ledger's lines", "lines", b.Ledger.Count, last.BooksLines)
	}
	return problem
}

// unseen returns a provider that may have a row's payment though its sweep did not show it.
func (j *job) unseen(row *ledger.Row) *account {
	for _, s := range j.sweeps {
		if !s.complete {
			return s.account
		}
	}
	if row.Changed() > j.began.Add(-j.rules.Timing) { // it will wait as timing, whoever has it
		return j.accounts[0]
	}
	return nil
}
