package match

import (
	"cmp"
	"fmt"
	"slices"

	"tieout/internal/compact"
	"tieout/ledger"
)

// distinct sets aside rows that were delivered twice. Rows that share an id and differ
// are all unreadable, since nothing says which of them is true.
func distinct(rows []*ledger.Row) (kept, repeats []*ledger.Row) {
	kept = make([]*ledger.Row, 0, len(rows))
	places := compact.NewIndex(len(rows), func(place int) string { return kept[place].ID })
	sharing := map[int][]*ledger.Row{}
	for _, row := range rows {
		if place, seen := places.Find(row.ID); seen {
			sharing[place] = append(sharing[place], row)
			continue
		}
		kept = append(kept, row)
		places.Add()
	}

	for place, others := range sharing {
		versions := map[string]*ledger.Row{}
		for _, row := range append([]*ledger.Row{kept[place]}, others...) {
			if text := content(row); versions[text] == nil {
				versions[text] = row
			} else {
				repeats = append(repeats, row)
			}
		}
		if len(versions) == 1 {
			continue
		}
		var clashing []*ledger.Row
		for _, row := range versions {
			clashing = append(clashing, new(*row))
		}
		slices.SortFunc(clashing, func(a, b *ledger.Row) int { return cmp.Compare(content(a), content(b)) })
		for i, row := range clashing {
			row.Problem = ledger.NameOf(fmt.Sprintf("%d rows have the id %q and say different things, this one on line %d; the id must be the row's own key", len(clashing), row.ID, row.Line))
			if i > 0 {
				row.ID = fmt.Sprintf("%s (%d)", row.ID, i+1) // a subject of its own
			}
		}
		kept[place] = clashing[0]
		kept = append(kept, clashing[1:]...)
	}
	return kept, repeats
}

// content is all that a row says, whichever line it stands on.
func content(r *ledger.Row) string {
	return fmt.Sprintf("%q %q %v %v %v %v %v %v %v %v %v", r.Reference, r.ProviderID, r.Type, r.State,
		r.Source, r.Target, r.Fee, r.Returned, r.Customer, r.Created, r.Updated)
}
