package compact

import (
	"testing"

	"pgregory.net/rapid"
)

func TestAnIndexOfClonesAgreesWithAMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var arena Arena[string]
		var list []*string
		want, index := map[string]int{}, NewIndex(rapid.IntRange(0, 9).Draw(t, "room"), func(place int) string { return *list[place] })
		for _, key := range rapid.SliceOfN(rapid.StringMatching(`[ab]{0,7}`), 0, 300).Draw(t, "keys") {
			wantPlace, wantFound := want[key]
			if place, found := index.Find(key); place != wantPlace || found != wantFound {
				t.Fatalf("%q is at %d (%t), want %d (%t)", key, place, found, wantPlace, wantFound)
			} else if !found {
				want[key], list = len(list), append(list, arena.New(arena.Clone(key)))
				index.Add()
			}
		}
	})
}
