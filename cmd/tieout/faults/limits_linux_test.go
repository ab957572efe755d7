package faults

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
)

// memoryCap is 512 MB of heap: a process that took in all of what it is offered would die.
// A cap on the address space would not do, since Go reserves far more than it uses.
const memoryCap = "-d 524288"

func TestTheMemoryCapHolds(t *testing.T) {
	t.Parallel()
	w := newWorld(t, sqlite)
	w.startUnder(memoryCap, "run").exits(exitFindings)
	run := w.startUnder("-d 16384", "run")
	if <-run.ended; run.command.ProcessState.ExitCode() == exitFindings {
		t.Error("a run fits in 16 MB, so ulimit -d caps nothing here")
	}
}

// flood answers with the same bytes until the client hangs up.
func flood(encoding string, chunk []byte) http.HandlerFunc {
	return func(out http.ResponseWriter, _ *http.Request) {
		out.Header().Set("Content-Encoding", encoding)
		for err := error(nil); err == nil; {
			_, err = out.Write(chunk)
		}
	}
}

func gzipped(content []byte) []byte {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = packer.Write(content) // a buffer takes it all
	_ = packer.Close()
	return packed.Bytes()
}

func TestAResponsePastTheLimits(t *testing.T) {
	t.Parallel()
	spaces := bytes.Repeat([]byte(" "), 1<<20)
	for name, c := range map[string]struct {
		answer http.HandlerFunc
		says   string
	}{
		"endless":               {flood("identity", spaces), "limit of 32 MB"},
		"endless once unpacked": {flood("gzip", gzipped(spaces)), "limit of 32 MB"},
		"nested too deep": {func(out http.ResponseWriter, _ *http.Request) {
			const depth = 100_000
			_, _ = io.WriteString(out, `{"data":`+strings.Repeat("[", depth)+strings.Repeat("]", depth)+"}") // the client may have gone
		}, "the answer is not"},
		"empty pages without end": {func(out http.ResponseWriter, r *http.Request) {
			_, _ = fmt.Fprintf(out, `{"data":[],"nextCursor":"%sx"}`, r.URL.Query().Get("cursor")) // the client may have gone
		}, "had not ended after 101 pages"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, sqlite)
			w.meddle.Store(new(func(out http.ResponseWriter, r *http.Request) bool {
				if !r.URL.Query().Has("customerId") {
					return false
				}
				c.answer(out, r) // to every customer's list at once
				return true
			}))
			w.startUnder(memoryCap, "run").exits(exitIncomplete, "could not be read", c.says)
			if findings := w.objects(exitDone, "findings"); len(findings) > 0 {
				t.Errorf("what was not read gave %d findings", len(findings))
			}
			w.meddle.Store(nil)
			w.recovers()
		})
	}
}

// archive returns a zip file of so many parts, each of which unpacks to 64 MB.
func (w *world) archive(parts int) string {
	part := make([]byte, 64<<20)
	var packed, file bytes.Buffer
	packer, _ := flate.NewWriter(&packed, flate.BestSpeed) // the level is valid
	_, _ = packer.Write(part)                              // Close reports it
	w.must(packer.Close())
	archive, sum := zip.NewWriter(&file), crc32.ChecksumIEEE(part)
	for i := range parts {
		out, err := archive.CreateRaw(&zip.FileHeader{Name: fmt.Sprintf("xl/worksheets/sheet%d.xml", i+1), Method: zip.Deflate,
			CRC32: sum, CompressedSize64: uint64(packed.Len()), UncompressedSize64: uint64(len(part))})
		w.must(err)
		_, _ = out.Write(packed.Bytes()) // Close reports it
	}
	w.must(archive.Close())
	return file.String()
}

func TestAFilePastTheLimits(t *testing.T) {
	t.Parallel()
	w := newWorld(t, sqlite)
	books := w.read("books.csv")
	for name, c := range map[string]struct {
		file, begins string
		size         int64 // if set, a hole makes up the rest
		code         int
		says         string
	}{
		"books":           {"books.csv", books, 4<<30 + 1, exitFailed, "books.csv is larger than the limit of 4 GB"},
		"books, unpacked": {"books.csv", w.archive(65), 0, exitFailed, "limit of 4 GB"},
		"a row":           {"books.csv", books + `"`, 2 << 30, exitFailed, "a row is longer than the limit of 1 MB"},
		"the first row":   {"books.csv", `[{"id":`, 2 << 30, exitFailed, "a row is longer than the limit of 1 MB"},
		"OFX":             {"statements/bank.ofx", "<OFX>", 512<<20 + 1, exitIncomplete, "bank.ofx is larger than the limit of 512 MB"},
		"XML":             {"statements/bank.xml", "<Document>", 512<<20 + 1, exitIncomplete, "bank.xml is larger than the limit of 512 MB"},
		"XML, nested":     {"statements/bank.xml", strings.Repeat("<a>", 5_000_000), 0, exitIncomplete, "deeper than the limit of 64"},
		"configuration":   {"tieout.yaml", w.read("tieout.yaml"), 2 << 30, exitUsage, "tieout.yaml is larger than the limit of 1 MB"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, sqlite)
			if w.write(c.file, c.begins); c.size > 0 {
				w.must(os.Truncate(w.path(c.file), c.size))
			}
			w.startUnder(memoryCap, "run").exits(c.code, c.says)
		})
	}
}
