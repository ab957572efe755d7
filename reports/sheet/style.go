package sheet

import "github.com/xuri/excelize/v2"

// Tone is the part that a cell plays, and so its font and colour.
type Tone uint8

// The tones.
const (
	Plain Tone = iota
	Strong
	Faint
	Title
	Note    // small print, with no rule under it
	Section // a heading on a page
	Header  // a column's heading
	Red
	Orange
	Yellow
	Grey
	Green
	Input // for people to fill in
	RedBanner
	OrangeBanner
	GreenBanner
	link
)

const (
	ink  = "1F2933"
	navy = "1F3A5F"
	rule = "D9DEE4"
)

type tone struct {
	size       float64
	bold       bool
	colour     string
	fill       string
	unruled    bool
	underlined bool
}

var tones = [...]tone{
	Plain:        {size: 10, colour: ink},
	Strong:       {size: 10, colour: ink, bold: true},
	Faint:        {size: 10, colour: "9AA5B1"},
	Title:        {size: 18, colour: navy, bold: true, unruled: true},
	Note:         {size: 10, colour: "616E7C", unruled: true},
	Section:      {size: 12, colour: navy, bold: true, unruled: true},
	Header:       {size: 10, colour: "FFFFFF", bold: true, fill: navy},
	Red:          {size: 10, colour: "9B1C1C", bold: true, fill: "FBD5D5"},
	Orange:       {size: 10, colour: "8A3B00", fill: "FDE3C8"},
	Yellow:       {size: 10, colour: "6B5400", fill: "FDF3C4"},
	Grey:         {size: 10, colour: "3E4C59", fill: "EDF0F3"},
	Green:        {size: 10, colour: "14532D", fill: "D8F3DF"},
	Input:        {size: 10, colour: "1A56DB", fill: "F3F8FF"},
	RedBanner:    {size: 14, colour: "FFFFFF", bold: true, fill: "B42318", unruled: true},
	OrangeBanner: {size: 14, colour: "FFFFFF", bold: true, fill: "B54708", unruled: true},
	GreenBanner:  {size: 14, colour: "FFFFFF", bold: true, fill: "067647", unruled: true},
	link:         {size: 10, colour: "1A56DB", underlined: true},
}

type look struct {
	tone     Tone
	format   string
	currency string // shown after the number
	right    bool
}

func (b *Book) style(l look) int {
	if id, made := b.styles[l]; made {
		return id
	}
	t := tones[l.tone]
	style := &excelize.Style{
		Font:      &excelize.Font{Family: "Calibri", Size: t.size, Bold: t.bold, Color: t.colour},
		Alignment: &excelize.Alignment{Horizontal: "left", Vertical: "center", WrapText: l.format == "", Indent: 1},
	}
	if l.right {
		style.Alignment.Horizontal = "right"
	}
	if l.currency != "" {
		style.CustomNumFmt = new(l.format + ` "` + l.currency + `"`)
	} else if l.format != "" {
		style.CustomNumFmt = &l.format
	}
	if t.fill != "" {
		style.Fill = excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{t.fill}}
	}
	if t.underlined {
		style.Font.Underline = "single"
	}
	if !t.unruled {
		style.Border = []excelize.Border{{Type: "bottom", Color: rule, Style: 1}}
	}
	id, err := b.file.NewStyle(style)
	b.check(err)
	b.styles[l] = id
	return id
}
