package main

import (
	"cmp"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"tieout/jobs"
)

// progress draws a bar for each stage of a run, on a terminal only.
type progress struct {
	visible bool
	stage   string
	bar     *progressbar.ProgressBar
}

func newProgress() *progress { return &progress{visible: term.IsTerminal(int(os.Stderr.Fd()))} }

func (p *progress) show(at jobs.Progress) {
	if !p.visible {
		return
	}
	if at.Stage != p.stage {
		p.clear()
		options := []progressbar.Option{progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(at.Stage),
			progressbar.OptionThrottle(100 * time.Millisecond), progressbar.OptionClearOnFinish(), progressbar.OptionSetRenderBlankState(true),
			progressbar.OptionSetWidth(25)}
		if at.Total > 0 {
			options = append(options, progressbar.OptionShowCount())
		}
		p.stage, p.bar = at.Stage, progressbar.NewOptions(cmp.Or(at.Total, -1), options...)
	}
	_ = p.bar.Set(at.Done) // a bar that cannot be drawn is no reason to stop
}

func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Finish()
	}
}
