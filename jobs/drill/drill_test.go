package drill

import (
	"flag"
	"fmt"
	"go/build"
	"hash/fnv"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"

	"tieout/internal/pgtest"
)

var (
	seeds = flag.Uint64("seeds", 50, "how many seeds to play")
	first = flag.Uint64("first", 1, "the first seed")
)

const (
	// A seed spends most of its time waiting to try again, so far more run at once than
	// t.Parallel would allow.
	atOnce = 25
	// Playing a history again doubles its cost, so only some seeds are compared.
	calmEvery     = 4
	postgresEvery = 10
)

// rare are seeds that meet what few do: a repeated row that hides one that slipped, and a
// posting that is cut off between the two entries of a reversal.
var rare = []uint64{94, 221}

func TestDrill(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(400)) // each workbook leaves megabytes of garbage
	var group errgroup.Group
	group.SetLimit(atOnce)
	var played []uint64
	for seed := range *seeds {
		played = append(played, *first+seed)
	}
	if *first == 1 {
		played = slices.Compact(slices.Sorted(slices.Values(append(played, rare...))))
	}
	for _, seed := range played {
		group.Go(func() error {
			t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { drill(t, seed) })
			return nil
		})
	}
	_ = group.Wait() // failures go to t
}

// drill plays one history. The auditor checks each way of playing it, and all must end alike.
func drill(t *testing.T, seed uint64) {
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("Seed %d failed. To replay it: go test ./jobs/drill -first %[1]d -seeds 1", seed)
		}
	})
	rough := newSite(t, seed, sqlite, true).play()
	if seed%calmEvery == 1 {
		if diff := cmp.Diff(newSite(t, seed, sqlite, false).play(), rough); diff != "" {
			t.Fatalf("promises 2 and 4: the result depends on order, paging or being cut off (-calm +rough):\n%s", diff)
		}
	}
	if seed%postgresEvery == 0 {
		t.Run("PostgreSQL", func(t *testing.T) {
			url, _ := pgtest.New(t)
			if diff := cmp.Diff(rough, newSite(t, seed, url, true).play()); diff != "" {
				t.Fatalf("promise 8: the stores differ (-SQLite +PostgreSQL):\n%s", diff)
			}
		})
	}
}

func TestAuditorSharesNoMatchingCode(t *testing.T) {
	drill, err := build.ImportDir(".", 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{"tieout/ledger/match", "tieout/ledger/journal"} {
		if slices.Contains(slices.Concat(drill.Imports, drill.TestImports), path) {
			t.Errorf("the drill imports %s", path)
		}
	}
}

// dice are random numbers that depend only on what they are for. A fault then falls on the
// same request in a replay, in whatever order the requests arrive.
type dice struct{ *rand.Rand }

func diceFor(purpose ...any) dice {
	hash := fnv.New64a()
	_, _ = fmt.Fprintln(hash, purpose...) // a hash takes every write
	return dice{rand.New(rand.NewPCG(hash.Sum64(), hash.Sum64()))}
}

func (d dice) percent(chance int) bool { return d.IntN(100) < chance }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }
