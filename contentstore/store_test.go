package contentstore

import (
	"os"
	"reflect"
	"strconv"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func saying(words ...string) Chunk {
	var c Chunk
	for _, word := range words {
		c.Uses = append(c.Uses, WordUse{word, Use{Count: 1}})
	}
	return c
}

func holders(x *Index, word string) (nums []int32) {
	for _, p := range must(x.Postings(word)) {
		if num := x.Rows[p.Row].Num; x.Span(num).From <= p.Row && p.Row < x.Span(num).To {
			nums = append(nums, num)
		}
	}
	return nums
}

func expect(t *testing.T, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestCloseKeepsTheLastBatchExactly(t *testing.T) {
	dir := t.TempDir()
	s := must(Open(dir))
	shape, use := Shape{1<<valueBits - 1, MaxWords, MaxTitleWords, 63}, Use{MaxCount, 254, 255, true}
	chunks := make([]Chunk, MaxChunks)
	chunks[MaxChunks-1] = Chunk{shape, []WordUse{{"tea", use}}}
	check(t, must(s.Load(1, "key")).Commit([]Unit{{70_000, chunks}}, 1<<40))
	check(t, s.Close())

	s = must(Open(dir))
	x := must(s.Load(1, "key"))
	expect(t, "cursor", x.Cursor, int64(1<<40))
	expect(t, "postings", must(x.Postings("tea")), []Posting{{MaxChunks - 1, use}})
	expect(t, "row", x.Rows[MaxChunks-1], Row{70_000, shape})
	check(t, s.Close())
}

func TestReplacementsAndScopes(t *testing.T) {
	s := must(Open(t.TempDir()))
	defer func() { check(t, s.Close()) }()
	x, other := must(s.Load(1, "key")), must(s.Load(2, "key"))
	check(t, other.Commit([]Unit{{9, []Chunk{saying("tea")}}}, 1))
	check(t, x.Commit([]Unit{{1, []Chunk{saying("milk"), saying("tea")}}, {2, []Chunk{saying("tea")}}}, 2))
	expect(t, "at first", holders(x, "tea"), []int32{1, 2})
	check(t, x.Commit([]Unit{{1, []Chunk{saying("milk")}}, {2, nil}, {3, []Chunk{saying("tea")}}}, 5))
	expect(t, "in memory", holders(x, "tea"), []int32{3})
	expect(t, "loaded again", holders(must(s.Load(1, "key")), "tea"), []int32{3})
	expect(t, "under a new key", len(must(s.Load(1, "new")).Rows), 0)
	expect(t, "under the old key after that", must(s.Load(1, "key")).Cursor, int64(0))
	expect(t, "another scope", holders(must(s.Load(2, "key")), "tea"), []int32{9})
	check(t, s.Drop(2))
	expect(t, "dropped", len(must(s.Load(2, "key")).Rows), 0)
}

func TestFilesStayBoundedUnderRewrites(t *testing.T) {
	dir := t.TempDir()
	sizeAfter := func(rounds int) (size int64) {
		s := must(Open(dir))
		x := must(s.Load(1, "key"))
		for range rounds {
			var units []Unit
			for num := range int32(100) {
				units = append(units, Unit{num + 1, []Chunk{saying("tea", strconv.Itoa(len(x.Rows)+int(num)))}})
			}
			check(t, x.Commit(units, x.Cursor+100))
		}
		check(t, s.Close())
		check(t, must(Open(dir)).Close()) // opening clears away what the last merge left
		for _, file := range must(os.ReadDir(dir)) {
			if file.Name() != "root.bolt" {
				size += must(file.Info()).Size()
			}
		}
		return size
	}
	if once, often := sizeAfter(1), sizeAfter(100); often > 10*once {
		t.Errorf("the index grew from %d to %d bytes", once, often)
	}
}
