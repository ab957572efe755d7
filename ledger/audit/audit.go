// Package audit holds stored records against the audit trail. Each check returns the first
// thing that is wrong. It does no I/O.
package audit

import (
	"fmt"

	"tieout/ledger"
)

// Wrong returns an error that names a record.
func Wrong(d *ledger.Decision, format string, args ...any) error {
	return fmt.Errorf("record %d of the audit trail (%s %s, by %s) %s", d.Number, d.Act, d.On, d.By, fmt.Sprintf(format, args...))
}

// Chain checks that each record follows from the one before, and that the last is the head.
func Chain(trail []*ledger.Decision, head ledger.Decision) error {
	var last ledger.Decision
	for _, d := range trail {
		switch last = d.After(last); {
		case d.Number != last.Number:
			return fmt.Errorf("record %d of the audit trail is missing", last.Number)
		case d.Hash != last.Hash:
			return Wrong(d, "was changed after it was written")
		case d.Number > head.Number:
			return Wrong(d, "was not added by tieout")
		}
	}
	if last.Number < head.Number {
		return fmt.Errorf("record %d of the audit trail is missing, with any after it", last.Number+1)
	}
	if last.Hash != head.Hash {
		return Wrong(&last, "is not the one that tieout wrote last")
	}
	return nil
}

// Corrections checks that each balances, has the content that its id stands for, and has
// got just as far as the trail says.
func Corrections(trail []*ledger.Decision, corrections []*ledger.Correction) error {
	stored, replayed := map[string]bool{}, map[string]*ledger.Correction{}
	for _, c := range corrections {
		stored[string(c.ID)], replayed[string(c.ID)] = true, &ledger.Correction{Progress: ledger.Progress{Status: ledger.Proposed}}
	}
	for _, d := range trail {
		if ledger.Leads[d.Act] == "" {
			continue
		}
		if !stored[d.On] {
			return Wrong(d, "is about a correction that is no longer in the store")
		}
		d.Carry(replayed[d.On])
	}
	undecided := func(c *ledger.Correction) bool { return c.Status == ledger.Proposed || c.Status == ledger.Withdrawn }
	for _, c := range corrections {
		sealed, told := *c, replayed[string(c.ID)]
		switch err := sealed.Seal(); {
		case err != nil:
			return fmt.Errorf("correction %s is wrong: %w", c.ID, err)
		case sealed.ID != c.ID:
			return fmt.Errorf("correction %s was changed after it was proposed", c.ID)
		case c.Status != told.Status && (!undecided(c) || !undecided(told)):
			return fmt.Errorf("correction %s is stored as %s, and the audit trail has it as %s", c.ID, c.Status, told.Status)
		case c.Approver != told.Approver:
			return fmt.Errorf("correction %s is stored as approved by %q, and the audit trail says %q", c.ID, c.Approver, told.Approver)
		}
	}
	return nil
}

// Batches checks that each export is still what was written.
func Batches(trail []*ledger.Decision, batches []*ledger.Batch) error {
	sums := map[string]string{}
	for _, b := range batches {
		sums[b.Name()] = b.Sum()
	}
	for _, d := range trail {
		if d.Act == ledger.WriteBatch && sums[d.On] != d.Value {
			return Wrong(d, "is about an export that was changed or is gone")
		}
	}
	return nil
}

// Attestations checks that the stored ones are just those in the trail.
func Attestations(trail []*ledger.Decision, attestations []*ledger.Attestation) error {
	stored := map[ledger.Decision]bool{}
	for _, a := range attestations {
		stored[a.Decision()] = true
	}
	for _, d := range trail {
		unchained := *d
		if unchained.Number, unchained.Hash = 0, ""; d.Act == ledger.Attest && !stored[unchained] {
			return Wrong(d, "is about an attestation that was changed or is gone")
		}
		delete(stored, unchained)
	}
	for d := range stored {
		return fmt.Errorf("the attestation of %s by %s is not in the audit trail", d.On, d.By)
	}
	return nil
}
