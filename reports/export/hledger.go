package export

import (
	"fmt"
	"strings"

	"tieout/ledger"
)

// In a journal, ; begins a comment, a comma ends a tag, and brackets and "date:" in a comment
// give a posting a date of its own.
var notSyntax = strings.NewReplacer(";", "；", ",", "，", "[", "(", "]", ")", ":", "：")

func (Settings) hledger(entries []*ledger.Correction) ([][]byte, error) {
	file := []byte("decimal-mark .\n")
	for _, c := range entries {
		file = fmt.Appendf(file, "\n%s (%s) %s\n", c.Date, c.ID, strings.ReplaceAll(oneLine(c.Memo), ";", ","))
		for _, l := range c.Lines {
			account := oneLine(l.Account)
			if strings.ContainsAny(account[:min(1, len(account))], "([*!;") || account == "" {
				return nil, fmt.Errorf("hledger would misread the account %q. Give %s another name under accounts", l.Account, l.Role)
			}
			commodity := l.Currency.String()
			if strings.ContainsAny(commodity, ".0123456789") {
				commodity = `"` + commodity + `"`
			}
			file = fmt.Appendf(file, "    %-32s  %18s %s", account, l.Amount, commodity)
			if l.Customer != 0 {
				file = fmt.Appendf(file, "  ; customer: %s", notSyntax.Replace(oneLine(l.Customer.String())))
			}
			file = append(file, '\n')
		}
	}
	return [][]byte{file}, nil
}
