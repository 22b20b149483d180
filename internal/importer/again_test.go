package importer

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/record"
)

func TestAnInsertedRowRewritesNoOther(t *testing.T) {
	d := newDesk(t)
	d.save("chat.csv", "role,content\nuser,one\nassistant,ok\nuser,password=hunter2hunter2\nassistant,ok\n")
	d.expect("4 0 0 0 0", Options{}, "chat.csv")
	before := d.units()
	d.save("chat.csv", "role,content\nuser,zero\nuser,one\nassistant,ok\nuser,two\nuser,password=hunter2hunter2\nassistant,ok\n")
	d.expect("2 0 4 0 0", Options{}, "chat.csv")
	after := d.units()
	for i, u := range before {
		if after[i].Revision != u.Revision {
			t.Errorf("%q was written again, and lost its vectors", u.Text)
		}
	}
	slices.SortFunc(after, func(a, b record.StoredUnit) int { return cmp.Compare(*a.Seq, *b.Seq) })
	if after[0].Text != "zero" || after[3].Text != "two" {
		t.Errorf("out of order: %+v", after)
	}
}

func TestWhatAFileNoLongerHoldsExpiresAndCanReturn(t *testing.T) {
	d := newDesk(t)
	if _, err := d.service.Remember(t.Context(), dossier.UnitsRequest{Units: []record.Unit{{Text: "quince"}}}); err != nil {
		t.Fatal(err)
	}
	d.save("notes/a.csv", "text\napple\npear\n")
	d.save("notes/b.md", "plum")
	d.expect("3 0 0 0 0", Options{}, "notes")
	pear := d.units()[2]

	d.save("notes/a.csv", "text\napple\n")
	if err := os.Remove("notes/b.md"); err != nil {
		t.Fatal(err)
	}
	d.expect("0 0 1 2 0", Options{}, "notes")
	d.expect("0 0 1 0 0", Options{}, "notes")
	if d.hits("pear plum") != 0 {
		t.Error("what is gone is still recalled")
	}

	d.save("notes/a.csv", "text\napple\npear\n")
	d.expect("0 1 1 0 1", Options{Prune: true}, "notes")
	if units := d.units(); len(units) != 3 || units[2].Time != pear.Time || d.hits("pear quince") != 2 {
		t.Errorf("got %+v", units)
	}
}

func TestASkippedFileKeepsItsUnits(t *testing.T) {
	d := newDesk(t)
	d.save("notes/.own/a.md", "apple")
	d.save("notes/b.csv", "text\npear")
	d.save("notes/c.jsonl", `{"text": "plum"}`)
	d.expect("3 0 0 0 0", Options{}, "notes/.own", "notes", "notes/b.csv")
	d.save("notes/b.csv", "")
	d.save("notes/c.jsonl", `{"text": "pl`)
	if r, _ := d.try(Options{Prune: true, SkipBad: true}, "notes"); len(r.Problems) != 1 || d.hits("apple pear plum") != 3 {
		t.Errorf("got %+v", r)
	}
}

func TestLikeNamesNeverMeet(t *testing.T) {
	d := newDesk(t)
	deep := strings.Repeat("long-folder-name/", 20)
	folders := []string{"a/notes", "b/notes", "a/notes2", "a/notes#x", deep + "a", deep + "b"}
	for _, folder := range folders {
		d.save(folder+"/faq.csv", "id,text\n1,"+folder)
		d.expect("1 0 0 0 0", Options{Prune: true}, folder)
	}
	t.Chdir("a")
	d.expect("0 0 1 0 0", Options{Prune: true}, "notes/faq.csv")
	if got := len(d.units()); got != len(folders) {
		t.Errorf("%d units are left", got)
	}
}

func TestANamedFolderMayMove(t *testing.T) {
	d := newDesk(t)
	d.save("a/2026-03-04-x.md", "apple")
	d.save("b/2026-03-04-x.md", "apple")
	d.expect("1 0 0 0 0", Options{As: "wiki"}, "a")
	d.expect("0 0 1 0 0", Options{As: "wiki"}, "b")
	if u := d.units()[0]; u.ID != "wiki/2026-03-04-x.md#top" || u.Time.Date() != "2026-03-04" {
		t.Errorf("got %+v", u)
	}
}

func TestOtherFilesAreSkippedAndCounted(t *testing.T) {
	d := newDesk(t)
	for name, content := range map[string]string{
		"a.md": "apple", ".git/b.md": "x", ".env": "x", "node_modules/c.md": "x", "d.png": "x", "e.txt": "\x00\x01", "f.json": `{"name": "x"}`, "g.md": "\n",
	} {
		d.save(name, content)
	}
	var counts []int
	for _, skipped := range d.expect("1 0 0 0 0", Options{}, ".").Skipped {
		counts = append(counts, skipped.Count)
	}
	if slices.Sort(counts); fmt.Sprint(counts) != "[1 1 1 1 1 2]" {
		t.Errorf("got %v", counts)
	}
}

func numbered(format string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func TestFilesMayPassTheLimitsOfACall(t *testing.T) {
	d := newDesk(t)
	d.save("many.csv", "text\n"+numbered("row %d\n", record.MaxBatch+1))
	d.expect("10001 0 0 0 0", Options{}, "many.csv")
}

func TestAnEditToALongTextStaysLocal(t *testing.T) {
	d := newDesk(t)
	text := numbered("This is line %d of a long text.\n", 10_000)
	d.save("long.txt", text)
	first := d.expect("", Options{}, "long.txt")
	var kept strings.Builder
	for _, u := range d.units() {
		kept.WriteString(u.Text + "\n")
	}
	if kept.String() != text || first.Added < 10 {
		t.Errorf("the %d pieces do not make the text", first.Added)
	}
	d.save("long.txt", "A new first line.\n"+text)
	if again := d.expect("", Options{}, "long.txt"); again.Added > 2 || again.Expired > 2 || again.Changed > 0 {
		t.Errorf("got %+v", again)
	}
}

func TestArrangeAlwaysGivesTheFilesOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	entries := []entry{{group: "g"}, {group: "g"}}
	for round := range 500 {
		// Inserting at one place uses up any gap.
		entries = slices.Insert(entries, 1, entry{group: "g"})
		if i, j := random.IntN(len(entries)), random.IntN(len(entries)); round%50 == 49 {
			entries[i], entries[j] = entries[j], entries[i]
		}
		arrange(entries)
		for i := range entries {
			if i > 0 && *entries[i].seq <= *entries[i-1].old.seq {
				t.Fatalf("round %d: entry %d is out of order", round, i)
			}
			entries[i].old, entries[i].seq = &stored{seq: entries[i].seq}, nil
		}
	}
}

func BenchmarkUnchangedTable(b *testing.B) {
	d := newDesk(b)
	d.save("t.csv", "text,date,cost\n"+numbered("The disk of server %d was full.,2026-03-04,12.5\n", 10_000))
	d.expect("", Options{}, "t.csv")
	for b.Loop() {
		d.expect("0 0 10000 0 0", Options{}, "t.csv")
	}
}
