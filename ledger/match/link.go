package match

import "tieout/ledger"

// link gives the rows that a person linked their payment's id and reference, so that they
// join it as any other row would. The link outranks whatever the row says.
func (m *matcher) link(rows []*ledger.Row) {
	if len(m.Links) == 0 {
		return
	}
	for i, row := range rows {
		link, linked := m.Links[ledger.RowSubject(m.Register.Provider, row.ID)]
		place, found := m.Register.Find(link.Value)
		if !linked || !found {
			continue
		}
		rows[i] = new(*row)
		rows[i].ProviderID, rows[i].Reference = link.Value, m.Register.Payments[place].Reference
		if row.Keyless {
			rows[i].Problem = 0
		}
	}
}

// markUnreadableLines makes a row unreadable if one of its lines in the ledger is.
func (m *matcher) markUnreadableLines(rows []*ledger.Row) {
	if m.Books.Ledger == nil {
		return
	}
	for i, row := range rows {
		for _, line := range m.Books.Ledger.ByRow[row.ID] {
			if line.Problem != 0 && !rows[i].Unreadable() {
				rows[i] = new(*row)
				rows[i].Problem = line.Problem
			}
		}
	}
}
