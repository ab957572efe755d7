package drill

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"
	"sync"
	"time"

	"tieout/jobs"
)

// cut ends a job some steps into a stage. A step is a report of progress or a look at the clock.
type cut struct {
	stage string // how its name begins
	steps int
	// kill leaves the store as it was at that step. A job that is only told to stop still
	// saves what it has, which a killed process cannot.
	kill bool
}

func runCut(d dice) cut {
	c := pick(d, cut{steps: 4}, cut{stage: "Reading customers", steps: 12}, cut{stage: "Reading customers", steps: 12},
		cut{stage: "Reading the books", steps: 8}, cut{stage: "Writing", steps: 2})
	return cut{c.stage, d.IntN(c.steps), d.percent(50)}
}

func postCut(d dice) cut {
	return cut{pick(d, "Waiting", "Posting", "Posting"), d.IntN(16), d.percent(70)}
}

// cutOff does a job until the cut. One that ends sooner is left to end.
func (s *site) cutOff(c cut, job func(context.Context, jobs.Options) error) {
	s.note("cut %+v", c)
	ctx, cancel := context.WithCancel(s.Context())
	defer cancel()
	var mu sync.Mutex
	var begun bool
	var image map[string][]byte
	var imageErr error
	step := func(stage string) {
		mu.Lock()
		defer mu.Unlock()
		if begun = begun || strings.HasPrefix(stage, c.stage); !begun {
			return
		}
		if c.steps--; c.steps == -1 {
			if c.kill && s.store == sqlite {
				image, imageErr = s.storeImage()
			}
			cancel()
		}
	}
	now := s.tick()
	err := job(ctx, jobs.Options{
		Progress: func(p jobs.Progress) { step(p.Stage) },
		Clock:    func() time.Time { step(""); return now },
	})
	if ctx.Err() == nil {
		s.must(err)
	}
	s.must(imageErr)
	for name, content := range image {
		s.write(name, content)
	}
}

// storeImage copies SQLite's files. A job writes nothing while it waits for a step to return.
func (s *site) storeImage() (map[string][]byte, error) {
	image := map[string][]byte{sqlite + "-shm": nil} // SQLite builds this index again from the log
	for _, name := range []string{sqlite, sqlite + "-wal"} {
		content, err := os.ReadFile(s.path(name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		image[name] = content
	}
	return image, nil
}
