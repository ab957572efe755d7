package main

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"

	"github.com/xuri/excelize/v2"

	"tieout/internal/postgres"
	"tieout/provider/sim"
)

func (s scene) writeBooks(rows iter.Seq[*sim.Row]) error {
	path := filepath.Join(s.Dir, s.Books)
	if s.Books == "" {
		return writeTable(s.Postgres, rows)
	}
	if filepath.Ext(path) == ".xlsx" {
		return writeWorkbook(path, rows)
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(sim.WriteBooks(file, rows), file.Close())
}

func writeWorkbook(path string, rows iter.Seq[*sim.Row]) error {
	book := excelize.NewFile()
	defer book.Close()
	stream, err := book.NewStreamWriter("Sheet1")
	if err != nil {
		return err
	}
	line := 0
	write := func(cells []string) {
		values := make([]any, len(cells))
		for i, cell := range cells {
			values[i] = cell
		}
		line++
		err = errors.Join(err, stream.SetRow(fmt.Sprint("A", line), values))
	}
	write(sim.Header)
	for row := range rows {
		write(row.Cells())
	}
	return errors.Join(err, stream.Flush(), book.SaveAs(path))
}

func writeTable(url string, rows iter.Seq[*sim.Row]) error {
	db, err := postgres.Connect(context.Background(), url)
	if err != nil {
		return err
	}
	defer db.Close()
	tx := db.MustBegin()
	tx.MustExec(`DROP TABLE IF EXISTS books; CREATE TABLE books (id bigint, reference text, provider_id uuid, type text, status text,
		source_amount numeric, source_currency text, target_amount numeric, target_currency text, fee_amount numeric, fee_currency text,
		returned_amount numeric, returned_currency text, customer_id uuid, created_at timestamptz, provider_updated_at timestamptz, provider text)`)
	copying, err := tx.Preparex(`COPY books FROM STDIN`)
	if err != nil {
		return err
	}
	for row := range rows {
		values := make([]any, len(sim.Header))
		for i, cell := range row.Cells() {
			if cell != "" {
				values[i] = cell
			}
		}
		copying.MustExec(values...)
	}
	copying.MustExec()
	return tx.Commit()
}
