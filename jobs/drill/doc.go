// Package drill holds only tests. From a seed, it plays months of payments into a careless
// company, and runs tieout against a failing provider, cutting it off at random. An auditor
// that knows the truth then checks each promise. It may not import ledger/match or
// ledger/journal: a fault that both shared would go unseen.
//
//	go test ./jobs/drill -timeout 0 -seeds 2000
package drill
