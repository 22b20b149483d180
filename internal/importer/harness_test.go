package importer

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/bucket"
	"github.com/dossier/dossier/record"
)

// desk is a folder of files, which is the working directory, and a service to import them to.
type desk struct {
	testing.TB
	service *dossier.Service
	saved   time.Time
}

func newDesk(t testing.TB) *desk {
	service, err := dossier.Open(t.Context(), dossier.Options{Data: t.TempDir(), Embed: "none", Manual: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { service.Close() })
	t.Chdir(t.TempDir())
	return &desk{t, service, time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)}
}

// save dates each file a day after the last.
func (d *desk) save(name, content string) {
	d.saved = d.saved.AddDate(0, 0, 1)
	if err := record.First(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(content), 0o600), os.Chtimes(name, d.saved, d.saved)); err != nil {
		d.Fatal(err)
	}
}

func (d *desk) try(o Options, paths ...string) (Report, error) {
	quiet := func(string) (dossier.Progress, func()) { return func(int64, int64) {}, func() {} }
	return (&Import{Options: o, Service: d.service, Track: quiet}).Run(d.Context(), paths)
}

// expect imports, and checks the units added, changed, unchanged, expired and erased.
func (d *desk) expect(counts string, o Options, paths ...string) Report {
	d.Helper()
	r, err := d.try(o, paths...)
	if got := fmt.Sprint(r.Added, r.Changed, r.Unchanged, r.Expired, r.Erased); err != nil || counts != "" && got != counts {
		d.Fatalf("got %s, want %s: %v %+v", got, counts, err, r)
	}
	return r
}

func (d *desk) units() (units []record.StoredUnit) {
	for request := (dossier.ListUnitsRequest{}); ; {
		page, err := d.service.Units(d.Context(), request)
		if err != nil {
			d.Fatal(err)
		}
		if units, request.Cursor = append(units, page.Units...), page.Cursor; page.Cursor == "" {
			return units
		}
	}
}

// listing gives each unit as a line, with no origin among its tags.
func (d *desk) listing() string {
	var lines []string
	for _, u := range d.units() {
		tags := strings.NewReplacer(`"imported_from":"f",`, "", `,"imported_from":"f"`, "", `{"imported_from":"f"}`, "").Replace(string(u.Tags))
		lines = append(lines, strings.Join([]string{u.Time.Std().Format("2006-01-02 15:04"), u.Author, string(u.Source), u.Title, u.Text, tags}, "|"))
	}
	return strings.Join(lines, "\n")
}

func (d *desk) hits(query string) int {
	found, err := d.service.Search(d.Context(), dossier.SearchRequest{Recall: bucket.Recall{Query: query}})
	if err != nil {
		d.Fatal(err)
	}
	return len(found.Hits)
}
