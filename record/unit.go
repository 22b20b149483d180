package record

// Unit is a piece of memory: a note, a message, a document, or what a trace taught.
type Unit struct {
	Text       string   `json:"text"`
	ID         string   `json:"id,omitempty" doc:"Writing the same id again replaces the unit. Defaults to its ref."`
	Title      string   `json:"title,omitempty"`
	Author     string   `json:"author,omitempty"`
	Time       Time     `json:"time,omitzero" doc:"Defaults to now."`
	Group      string   `json:"group,omitempty" doc:"Its conversation or document. A unit with no group has no neighbours."`
	Seq        *int64   `json:"seq,omitempty" doc:"Its place in the group. Defaults to arrival order."`
	Tags       JSON     `json:"tags,omitzero" doc:"An object of values to filter by."`
	Source     Source   `json:"source,omitempty" doc:"Defaults to observed."`
	Pinned     bool     `json:"pinned,omitzero" doc:"Recalled whatever the query."`
	Supersedes []string `json:"supersedes,omitempty" doc:"Ids of the units that this one makes obsolete from its time on."`
	Expires    Time     `json:"expires,omitzero"`
}

// Check reports the first field that is not valid.
func (u Unit) Check() error {
	return First(
		checkSize(partSize{"text", len(u.Text)}, partSize{"title", len(u.Title)}, partSize{"tags", len(u.Tags)}),
		CheckProse("text", u.Text), CheckText("title", u.Title), u.Tags.checkObject("tags"),
		CheckName("id", u.ID), CheckName("author", u.Author), CheckName("group", u.Group),
		CheckOneOf("source", u.Source, Sources), CheckNames("supersedes", u.Supersedes),
	)
}

// StoredUnit is a unit as the record has it. Replacing a unit keeps its ref.
type StoredUnit struct {
	Ref Ref `json:"ref"`
	Unit
	Trace string `json:"trace,omitempty" doc:"The trace that it was distilled from."`
	// Revision is the scope's version that wrote it; no two units share one.
	Revision int64 `json:"-"`
}

// Erased reports whether only the unit's tombstone is left.
func (u *StoredUnit) Erased() bool { return u.ID == "" }
