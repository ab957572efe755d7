package reports

import (
	"fmt"
	"strings"
	"unicode"

	"tieout/ledger"
)

// shownInAlert is how many new findings an alert lists.
const shownInAlert = 10

// Alert says how a run ended, and which of its findings are news to the reader. The subject
// holds nothing from outside.
func (n *Nightly) Alert(news []*ledger.Finding) (subject, body string) {
	run := n.Run
	subject = "tieout: " + string(run.Verdict)
	if len(news) > 0 {
		subject += fmt.Sprintf(", %s (worst: %s)", Plural(len(news), "new finding", "new findings"), news[0].Severity)
	}
	heard := *n // what an earlier alert could not say is new to the reader
	heard.Run.NewFindings = max(run.NewFindings, len(news))
	lines := append([]string{heard.Headline()}, n.Problems...)
	for _, f := range news[:min(len(news), shownInAlert)] {
		lines = append(lines, "", fmt.Sprintf("%s  %s  %s  %.100s", f.ID, f.Severity, f.Kind, f.Label()), fmt.Sprintf("%.500s", f.Message))
	}
	if more := len(news) - shownInAlert; more > 0 {
		lines = append(lines, "", fmt.Sprintf("And %s more.", Grouped(more)))
	}
	lines = append(lines, "", fmt.Sprintf("%s not yet posted. %s in transit, %s overdue.", Plural(run.Corrections, "correction is", "corrections are"),
		Plural(run.InTransit, "payout is", "payouts are"), Grouped(n.Overdue())),
		fmt.Sprintf("Run %d, %s. Its workbook is %s", run.Number, run.Started.Clock(n.Zone), run.Workbook))
	for i, line := range lines { // a reference may not start a line of its own
		lines[i] = strings.Join(strings.FieldsFunc(line, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) }), " ")
	}
	return subject, strings.Join(lines, "\n") + "\n"
}
