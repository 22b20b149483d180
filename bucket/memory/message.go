package memory

import (
	"strings"

	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/record"
)

// Message is the name of a user's task that is to be remembered in the user's own words.
const Message = "message"

// message gives the unit of a trace's message, or nil. Being the trace's, it is erased with it.
func message(v *ledger.View) *record.StoredUnit {
	f := v.Last(func(f *ledger.Fact) bool { return f.Kind == record.Task && f.Name == Message })
	if f == nil || f.Source != record.User {
		return nil
	}
	text := ledger.WithoutRecalled(f.Text)
	if strings.TrimSpace(text) == "" {
		return nil
	}
	return &record.StoredUnit{Trace: v.Trace.Name, Unit: record.Unit{
		ID: v.Trace.Ref.String() + "/" + Message, Text: text, Author: string(record.User), Source: record.User, Group: v.Trace.Campaign, Time: f.Time,
	}}
}
