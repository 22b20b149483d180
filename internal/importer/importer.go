// Package importer turns files into units, and keeps a scope in step with them. It reads
// every file before it writes anything, writes only what differs from the record, and
// erases nothing unless it is told to. A unit's id starts with its file's path, so no
// two files share one.
package importer

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/record"
)

// Options settle what the files leave open. The tags are the command line's.
type Options struct {
	As      string            `placeholder:"NAME" help:"Know the file or folder by this name instead of its path, so that it may move."`
	Format  string            `enum:"auto,markdown,text,json,csv" default:"auto" help:"How to read the files that you name: markdown, text, json or csv. Defaults to what their names end in."`
	Text    []string          `placeholder:"COLUMN" help:"The columns or keys that make the text."`
	Field   map[string]string `placeholder:"FIELD=COLUMN" help:"The column or key that gives id, title, author, time, group or another field of a unit. FIELD= takes none."`
	Dates   string            `enum:"auto,dmy,mdy" default:"auto" help:"Whether 01/02/2027 has the day first (dmy) or the month (mdy)."`
	Decimal string            `enum:"auto,point,comma" default:"auto" help:"Whether the decimal mark in a table is a point or a comma."`
	User    string            `placeholder:"ID" help:"Take only the records with this user_id, as from mem0's output."`
	SkipBad bool              `help:"Import the good files even if others have bad records."`
	Prune   bool              `help:"Erase what the files no longer hold, instead of letting it expire."`
}

// Report says what an import did. It counts units, apart from Files.
type Report struct {
	Files     int `json:"files"`
	Added     int `json:"added"`
	Changed   int `json:"changed"`
	Unchanged int `json:"unchanged"`
	Expired   int `json:"expired"`
	Erased    int `json:"erased"`
	// Skipped is what was passed over, by reason.
	Skipped map[string]Skipped `json:"skipped"`
	// Tags names the columns and keys that became tags, which filters read and searches do not.
	Tags []string `json:"tags"`
	// Problems holds the first bad records.
	Problems []string `json:"problems"`
}

// Skipped counts one kind of thing that was passed over.
type Skipped struct {
	Count int    `json:"count"`
	First string `json:"first"`
}

const mostProblems, mostInAFile = 20, 5

func (r *Report) skip(reason, where string) {
	s := r.Skipped[reason]
	if s.Count++; s.First == "" {
		s.First = where
	}
	r.Skipped[reason] = s
}

// Import is one run over some files and folders.
type Import struct {
	Options
	Service *dossier.Service
	Place   record.Place
	// Track starts a stage that is counted in units. A total of 0 is not known yet.
	Track func(stage string) (progress dossier.Progress, finish func())

	report Report
	stored map[string]*stored
	user   string // the one mem0 user that has been met
}

// Run imports the paths. The report holds whatever was done, also beside an error.
func (im *Import) Run(ctx context.Context, paths []string) (Report, error) {
	im.report = Report{Skipped: map[string]Skipped{}}
	err := im.run(ctx, paths)
	return im.report, err
}

func (im *Import) run(ctx context.Context, paths []string) error {
	if err := im.check(paths); err != nil {
		return err
	}
	roots, files, err := im.find(paths)
	if err == nil {
		err = im.recall(ctx, roots)
	}
	if err == nil {
		err = im.plan(ctx, files)
	}
	if err == nil && len(im.report.Problems) > 0 && !im.SkipBad {
		err = errors.New("mend the records above, or leave out their files with --skip-bad")
	}
	if err != nil {
		return fmt.Errorf("nothing was imported: %w", err)
	}
	if err = im.write(ctx, files); err == nil {
		err = im.retire(ctx, files)
	}
	if err != nil {
		return fmt.Errorf("the import stopped after %d new and %d changed units, and running it again finishes it: %w", im.report.Added, im.report.Changed, err)
	}
	if len(im.report.Problems) > 0 {
		return errors.New("the files with the records above were left out, and the rest imported")
	}
	return nil
}

func (o Options) check(paths []string) error {
	if o.As != "" && len(paths) > 1 {
		return errors.New("--as names one file or folder; import the others on their own")
	}
	for field := range o.Field {
		if aliases[field] == nil {
			return fmt.Errorf("--field %s is not a field of a unit; use one of %s", field, strings.Join(fieldNames, ", "))
		}
	}
	return nil
}
