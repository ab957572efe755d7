package mapped

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"tieout/ledger"
)

// Files says where a provider's exports are, and the days on which the payments in them were created.
type Files struct {
	// Path names one file, which covers From to Through. Or its name has {from} and
	// {through} in it, and each file that fits says so itself.
	Path          string
	From, Through ledger.Day
}

// Dated reports whether each file's name states its period.
func (f Files) Dated() bool {
	name := filepath.Base(f.Path)
	return strings.Count(name, "{from}") == 1 && strings.Count(name, "{through}") == 1
}

type file struct {
	path    string
	written ledger.Instant
	ledger.Span
}

// find returns the files, in the order in which they were written.
func (f Files) find(zone *time.Location) (files []file, err error) {
	if !f.Dated() {
		only, err := covering(f.Path, f.From, f.Through, zone)
		return []file{only}, err
	}
	folder, name := filepath.Split(f.Path)
	extension := filepath.Ext(name)
	const day = `\d{4}-\d\d-\d\d`
	fits := regexp.MustCompile(`(?i)^` + strings.NewReplacer(`\{from\}`, `(?P<from>`+day+`)`, `\{through\}`, `(?P<through>`+day+`)`).Replace(regexp.QuoteMeta(strings.TrimSuffix(name, extension))) +
		`(?P<extra>.*)` + regexp.QuoteMeta(extension) + `$`)
	entries, err := os.ReadDir(filepath.Clean(folder))
	for _, entry := range entries {
		parts := fits.FindStringSubmatch(entry.Name())
		if parts == nil {
			continue
		}
		if parts[fits.SubexpIndex("extra")] != "" { // a second download, perhaps
			return nil, fmt.Errorf("%s is nearly named like %s. Rename it, or move it away", entry.Name(), name)
		}
		var from, through ledger.Day
		if from.UnmarshalText([]byte(parts[fits.SubexpIndex("from")])) != nil || through.UnmarshalText([]byte(parts[fits.SubexpIndex("through")])) != nil || through < from {
			return nil, fmt.Errorf("the dates in the name %s are no period. Rename it", entry.Name())
		}
		found, err := covering(filepath.Join(folder, entry.Name()), from, through, zone)
		if err != nil {
			return nil, err
		}
		files = append(files, found)
	}
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("no file is named like %s, with dates such as 2026-11-30", f.Path)
	}
	slices.SortStableFunc(files, func(a, b file) int { return cmp.Or(cmp.Compare(a.written, b.written), cmp.Compare(a.To, b.To)) })
	return files, err
}

// covering returns a file with its span, which cannot reach past when it was written.
func covering(path string, from, through ledger.Day, zone *time.Location) (file, error) {
	info, err := os.Stat(path)
	if err != nil {
		return file{}, err
	}
	span := ledger.Span{From: from.Start(zone), To: min((through + 1).Start(zone), ledger.At(info.ModTime()))}
	if span.To <= span.From {
		return file{}, fmt.Errorf("%s was last written on %s, before the period that it is said to cover. Export it again", filepath.Base(path), span.To.Day(zone))
	}
	return file{path, ledger.At(info.ModTime()), span}, nil
}
