package main

import (
	"cmp"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/dossier/dossier"
)

// Work that ends sooner than this shows no progress.
const quietSpell = time.Second

// track shows how far a long job is: as a bar at a terminal, and else as a line now and then. A total of 0 is not known.
func (c *console) track(what string) (progress dossier.Progress, finish func()) {
	var bar *progressbar.ProgressBar
	last, spell := time.Now(), quietSpell
	progress = func(done, total int64) {
		switch {
		case bar != nil:
			if total > 0 {
				bar.ChangeMax64(total)
			}
			_ = bar.Set64(done) // it fails only to draw
		case time.Since(last) < spell || done == total:
		case isTerminal(c.err):
			bar = progressbar.NewOptions64(cmp.Or(total, -1), progressbar.OptionSetWriter(c.err), progressbar.OptionSetDescription(what),
				progressbar.OptionShowCount(), progressbar.OptionClearOnFinish(), progressbar.OptionThrottle(100*time.Millisecond))
		default:
			if total > 0 {
				c.say("%s: %d of %d units", what, done, total)
			} else {
				c.say("%s: %d units", what, done)
			}
			last, spell = time.Now(), 10*quietSpell
		}
	}
	return progress, func() {
		if bar != nil {
			_ = bar.Clear()
		}
	}
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
