package jobs

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"

	"tieout/jobs/config"
	"tieout/ledger"
	"tieout/ledger/money"
	"tieout/ledger/statement"
	"tieout/ledger/store"
	"tieout/ledger/transit"
)

// Import is what came of one file of evidence.
type Import struct {
	Path, Format    string
	Err             error // it was refused, and nothing was taken from it
	Entries, New    int
	Matched, Shared int // entries about exactly one payout, and those that fit several
	Credits, Debits money.Totals

	file *statement.File
	sum  string
}

// ImportEvidence reads statements and confirmations into the store, and joins them to the
// payouts that it holds. A file that is refused does not stop the others.
func ImportEvidence(ctx context.Context, c *config.Config, paths []string, options Options) ([]*Import, error) {
	s, err := openStore(ctx, c)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	var registers []*ledger.Register
	var loading errgroup.Group
	loading.Go(func() (err error) {
		registers, err = storedRegisters(ctx, c, s)
		return err
	})
	var imports []*Import
	for _, path := range paths {
		imports = append(imports, readEvidence(path, c.EvidenceLayout(options.now()), nil))
	}
	if err := loading.Wait(); err != nil {
		return nil, err
	}
	_, err = addEvidence(ctx, s, c.Rules().Rails, registers, imports, nil, options.now())
	return imports, err
}

func storedRegisters(ctx context.Context, c *config.Config, s *store.Store) ([]*ledger.Register, error) {
	var registers []*ledger.Register
	for _, p := range c.Providers {
		register, err := s.Register(ctx, ledger.NameOf(p.Name))
		if err != nil {
			return nil, err
		}
		registers = append(registers, register)
	}
	return registers, nil
}

// readEvidence reads a file. It returns nil for one whose content is among the known.
func readEvidence(path string, layout statement.Layout, known map[string]bool) *Import {
	i := &Import{Path: path}
	if i.sum, i.Err = fileSum(path); known[i.sum] {
		return nil
	}
	if errors.Is(i.Err, syscall.EISDIR) {
		i.Err = fmt.Errorf("%s is a folder. Name its files, as in %s, or set evidence.folder", path, filepath.Join(path, "*"))
	}
	if i.Err == nil {
		i.file, i.Err = statement.Read(path, layout)
	}
	if i.Err != nil {
		i.file = &statement.File{}
	}
	i.Format, i.Entries = i.file.Format, len(i.file.Entries)
	i.Credits, i.Debits = i.file.Totals()
	return i
}

func fileSum(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	_, err = io.Copy(hash, io.LimitReader(file, 4<<30)) // a larger one is refused
	return fmt.Sprintf("%x", hash.Sum(nil)), errors.Join(err, file.Close())
}

// readFolder reads the files in the evidence folder that have not been imported.
func (j *job) readFolder(ctx context.Context) (imports []*Import, problems []string, err error) {
	folder := j.config.Path(j.config.Evidence.Folder)
	if folder == "" {
		return nil, nil, nil
	}
	known, err := j.store.ImportedFiles(ctx)
	if err != nil {
		return nil, nil, err
	}
	j.progress(Progress{Stage: "Reading the evidence"})
	walkErr := filepath.WalkDir(folder+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		// Hidden files, an office program's lock, and the PDF that comes with each CEP.
		name := strings.ToLower(entry.Name())
		aside := filepath.Clean(path) != filepath.Clean(folder) && (name[0] == '.' || name[0] == '~' || filepath.Ext(name) == ".pdf" || name == "thumbs.db" || name == "desktop.ini")
		switch {
		case aside && entry.IsDir():
			return filepath.SkipDir
		case aside || entry.IsDir():
			return nil
		}
		if i := readEvidence(path, j.config.EvidenceLayout(j.now()), known); i != nil {
			if imports = append(imports, i); i.Err != nil {
				problems = append(problems, "A file in the evidence folder was refused: "+strings.ReplaceAll(i.Err.Error(), "\n", " ")+".")
			}
		}
		return ctx.Err()
	})
	if walkErr != nil {
		problems = append(problems, fmt.Sprintf("The evidence folder could not be read (%v).", walkErr))
	}
	return imports, problems, ctx.Err()
}

// joinEvidence brings the run's evidence up to date with its payments.
func (j *job) joinEvidence(ctx context.Context, imports []*Import) error {
	joined, err := addEvidence(ctx, j.store, j.rules.Rails, j.registers, imports, nil, j.now())
	j.evidence, j.hasEntries = joined.Evidence, joined.Entries > 0
	return err
}

// addEvidence stores what is new, joins all the evidence to the payouts, and fills in the
// imports' counts.
func addEvidence(ctx context.Context, s *store.Store, rails *transit.Rails, registers []*ledger.Register,
	imports []*Import, attested []*ledger.Attestation, now ledger.Instant,
) (transit.Joined, error) {
	release, err := s.LockEvidence(ctx)
	if err != nil {
		return transit.Joined{}, err
	}
	defer release()
	entries, entriesErr := s.Entries(ctx)
	attestations, attestationsErr := s.Attestations(ctx)
	inTransit, transitErr := s.InTransit(ctx)
	if err := cmp.Or(entriesErr, attestationsErr, transitErr); err != nil {
		return transit.Joined{}, err
	}

	added := store.NewEvidence{Files: map[string]string{}, Attestations: attested}
	held := make(map[ledger.EntryID]bool, len(entries))
	for _, e := range entries {
		held[e.ID] = true
	}
	for _, i := range imports {
		for _, e := range i.file.Entries {
			if !held[e.ID] {
				held[e.ID], added.Entries = true, append(added.Entries, e)
				i.New++
			}
		}
		if i.Err == nil {
			added.Files[i.sum] = i.file.Name
		}
	}

	joined := transit.Join(append(entries, added.Entries...), append(attestations, attested...), registers)
	for _, i := range imports {
		for _, e := range i.file.Entries {
			if joined.Matched[e.ID] {
				i.Matched++
			} else if joined.Shared[e.ID] {
				i.Shared++
			}
		}
	}
	for _, payout := range inTransit {
		if p, claims := find(registers, payout.About), joined.Evidence[payout.Subject]; p != nil && len(claims) > 0 && !rails.Credit(p, claims, 0).InTransit() {
			added.Arrived = append(added.Arrived, payout.Subject)
		}
	}
	added.Joined = joined.Evidence
	return joined, s.AddEvidence(ctx, added, now)
}

func find(registers []*ledger.Register, about ledger.About) *ledger.Payment {
	for _, register := range registers {
		if place, found := register.Find(about.ProviderID); found && register.Provider.String() == about.Provider {
			return register.Payments[place]
		}
	}
	return nil
}
