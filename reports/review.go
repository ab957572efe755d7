package reports

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"tieout/internal/table"
	"tieout/ledger"
	"tieout/reports/sheet"
)

// The columns that people fill in, and the one by which tieout knows what they were looking at.
const (
	decisionColumn = "Decision"
	untilColumn    = "Until"
	ownerColumn    = "Owner"
	noteColumn     = "Note"
	checkColumn    = "Check"
)

// The sheets that take decisions, with the heading of their ids and the decisions that each offers.
var forms = map[string]struct {
	id   string
	acts []ledger.Act
}{
	findingsSheet:    {"Finding", []ledger.Act{ledger.Accept}},
	acceptedSheet:    {"Finding", []ledger.Act{ledger.Reopen}},
	correctionsSheet: {"Correction", []ledger.Act{ledger.Approve, ledger.Reject}},
}

// undecided is the act of an answer that cannot be understood.
const undecided ledger.Act = "decide"

// FindingState stands for all that a decision on a finding depends on.
func FindingState(f *ledger.Finding) string {
	return fmt.Sprint(f.Substance(), f.Acceptance != nil, f.Turns)
}

// formColumns returns the columns to fill in, and the one that goes at the far right.
func formColumns[T any](n *Nightly, name string, id, state func(T) string) (form []sheet.Column[T], check sheet.Column[T]) {
	followUp := func(item T) ledger.FollowUp { return n.Work.FollowUps[id(item)] }
	blank := func(T) sheet.Cell { return sheet.Cell{}.In(sheet.Input) }
	form = []sheet.Column[T]{{Heading: decisionColumn, Cell: blank}}
	for _, act := range forms[name].acts {
		form[0].Choices = append(form[0].Choices, string(act))
	}
	if name == findingsSheet {
		form = append(form, sheet.Column[T]{Heading: untilColumn, Cell: blank, Width: 10})
	}
	form = append(form,
		sheet.Column[T]{Heading: ownerColumn, Choices: n.Owners, Free: true, Width: 10, Cell: func(item T) sheet.Cell { return sheet.Text(followUp(item).Owner).In(sheet.Input) }},
		sheet.Column[T]{Heading: noteColumn, Cell: blank, Width: 18},
		text("Notes so far", func(item T) string { return notes(followUp(item), n.Zone) }),
	)
	return form, sheet.Column[T]{Heading: checkColumn, Cell: func(item T) sheet.Cell {
		return sheet.Text(ledger.Digest(id(item), state(item)) + "-" + ledger.Digest(ledger.Key(followUp(item).Owner))).In(sheet.Faint)
	}}
}

// notes writes a finding's notes, the latest first.
func notes(f ledger.FollowUp, zone *time.Location) string {
	var all []string
	for _, note := range slices.Backward(f.Notes) {
		all = append(all, fmt.Sprintf("%s (%s, %s)", note.Reason, note.By, note.At.Day(zone)))
	}
	return strings.Join(all, "; ")
}

// Answer is one thing that a person typed into a workbook.
type Answer struct {
	ledger.Decision
	Place   string
	Problem error // why it cannot be understood

	state, owner string // as they were shown, digested
}

// Objection holds an answer against how its finding or correction stands now.
func (a *Answer) Objection(state, owner string) error {
	switch {
	case a.Act == ledger.Assign && a.owner != ledger.Digest(ledger.Key(owner)):
		return fmt.Errorf("its owner has become %q since the workbook was written", owner)
	case a.Act != ledger.Assign && a.Act != ledger.Note && a.state != ledger.Digest(a.On, state):
		return errors.New("it has changed since the workbook was written. Decide in the latest one")
	}
	return nil
}

// ReadAnswers reads back what people typed into a nightly workbook, in whatever order its
// rows and columns now are.
func ReadAnswers(path string, zone *time.Location) ([]*Answer, error) {
	var answers []*Answer
	found := false
	for _, name := range slices.Sorted(maps.Keys(forms)) {
		for part := 0; ; part++ {
			t, err := table.OpenSheet(path, table.Format{Sheet: sheet.Part(name, part), Zone: zone}, func(cells []string) bool {
				col, _ := table.Find(cells, forms[name].id)
				return col >= 0
			})
			if errors.Is(err, table.ErrNoSheet) {
				break
			}
			if err == nil {
				found = true
				err = errors.Join(readForm(t, name, zone, &answers), t.Close())
			}
			if err != nil {
				return nil, err
			}
		}
	}
	if !found {
		return nil, fmt.Errorf("%s has no Findings or Corrections sheet. Name a workbook that tieout run wrote, saved as .xlsx", path)
	}
	return withoutContradictions(answers), nil
}

func readForm(t *table.Table, name string, zone *time.Location, answers *[]*Answer) error {
	form, at := forms[name], map[string]int{}
	t.Name += ", sheet " + name + ","
	for _, heading := range []string{form.id, decisionColumn, untilColumn, ownerColumn, noteColumn, checkColumn} {
		col, err := table.Find(t.Header, heading)
		if at[heading] = col; err != nil || col < 0 && heading != untilColumn {
			return fmt.Errorf("%s needs one column %q, as tieout wrote it", t.Name, heading)
		}
	}
	return t.Each(func(row *table.Row) error {
		shown := Answer{Place: row.Place(), Decision: ledger.Decision{On: strings.ToUpper(row.Text(at[form.id]))}}
		shown.state, shown.owner, _ = strings.Cut(row.Text(at[checkColumn]), "-")
		answer := func(act ledger.Act, value, reason string) *Answer {
			a := shown
			a.Act, a.Value, a.Reason = act, value, reason
			*answers = append(*answers, &a)
			return &a
		}
		typed, owner, note := row.Text(at[decisionColumn]), ledger.Key(row.Text(at[ownerColumn])), ledger.Key(row.Text(at[noteColumn]))
		until, _, untilErr := row.Time(at[untilColumn])
		if row.Undecided() && untilErr == nil { // whoever typed it has no setting to say which is the month
			untilErr = row.Errorf(at[untilColumn], "could be read two ways; write it like 2026-11-30")
			row.Forgo()
		}
		if ledger.Digest(owner) != shown.owner && shown.owner+owner != "" {
			answer(ledger.Assign, owner, "")
		}
		i := slices.IndexFunc(form.acts, func(act ledger.Act) bool {
			return strings.EqualFold(typed, string(act)) || strings.EqualFold(typed, strings.TrimSuffix(string(act), "e")+"ed")
		})
		switch {
		case i >= 0:
			a := answer(form.acts[i], "", note)
			if a.Problem = untilErr; !until.IsZero() {
				a.Until = ledger.At(until).Day(zone)
			}
		case typed != "":
			answer(undecided, "", note).Problem = row.Errorf(at[decisionColumn], "is not a decision here; choose from %v", form.acts)
		case row.Text(at[untilColumn]) != "":
			answer(undecided, "", note).Problem = row.Errorf(at[untilColumn], "stands beside no decision; choose accept, or empty it")
		case note != "":
			answer(ledger.Note, "", note)
		}
		return nil
	})
}

// withoutContradictions refuses all decisions on a correction whose lines disagree, and
// takes the same answer on several lines once.
func withoutContradictions(answers []*Answer) []*Answer {
	acts := map[string]map[ledger.Act]bool{}
	for _, a := range answers {
		if acts[a.On] == nil {
			acts[a.On] = map[ledger.Act]bool{}
		}
		acts[a.On][a.Act] = true
	}
	seen := map[ledger.Decision]bool{}
	return slices.DeleteFunc(answers, func(a *Answer) bool {
		if both := acts[a.On]; ledger.Leads[a.Act] != "" && (both[ledger.Approve] && both[ledger.Reject] || both[undecided]) {
			a.Problem = fmt.Errorf("%s: the correction's lines do not all say the same", a.Place)
		}
		repeated := seen[a.Decision]
		seen[a.Decision] = true
		return repeated
	})
}
