package bucket

import (
	"slices"

	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/record"
)

// Why a fact is left out.
const (
	reasonBudget   = "budget"
	reasonExpired  = "expired"
	reasonInvalid  = "invalid"
	reasonLater    = "later"
	reasonNotRead  = "not_read"
	reasonOverlay  = "overlay"
	reasonRepeat   = "repeat"
	reasonReplaced = "replaced"
)

// role is the part that a fact plays in a bundle.
type role struct {
	why  string
	need need
	// rank orders a bucket's items, lowest first.
	rank int
	// most bounds its tokens, whatever the budget: some buckets are only an index.
	most int
	// section is where it stands, if not in its bucket's own.
	section section
}

const (
	unbounded = MaxBudget
	ranks     = 14
)

// askedAbout gives the role of a fact that the query mentions.
func (r role) askedAbout() *role {
	r.why, r.rank = r.why+" that the query mentions", min(r.rank, asFeedback.rank)
	return &r
}

var (
	asTask       = &role{"the task", instruction, 0, unbounded, 0}
	asObligation = &role{"an obligation", instruction, 0, unbounded, obligations}
	asDirective  = &role{"the decision that opened this cycle", instruction, 0, unbounded, directive}
	asPinned     = &role{"pinned", instruction, 1, unbounded, 0}
	asFailure    = &role{"an unrecovered failure", required, 1, 1000, failures}
	asDiagnosis  = &role{"the validated diagnosis", optional, 2, 1000, directive}
	asFeedback   = &role{"feedback", optional, 3, unbounded, 0}
	asOwnProduct = &role{"the step's own product", optional, 4, unbounded, 0}
	asNeeded     = &role{"a product that the step needs", optional, 5, unbounded, 0}
	asTruth      = &role{"a truth", optional, 6, unbounded, 0}
	asWaiting    = &role{"not settled yet", optional, 6, 200, 0}
	asProduct    = &role{"a step's latest product", optional, 7, unbounded, 0}
	asRecovered  = &role{"a failure that was recovered from", optional, 8, 60, 0}
	asReference  = &role{"a reference", optional, 9, unbounded, 0}
	asSuspect    = &role{"a call that may have led to the failure", optional, 9, 1200, 0}
	asOutcome    = &role{"an outcome", optional, 9, 200, 0}
	asArtifact   = &role{"an artifact", optional, 10, 200, 0}
	asUpstream   = &role{"a call of a step upstream", optional, 10, 200, 0}
	asCall       = &role{"a call", optional, 11, 200, 0}
	asDecision   = &role{"an earlier decision", optional, 11, 80, 0}
	asCheck      = &role{"a check that passed", optional, 12, 60, 0}
	asAudit      = &role{"an audit event", optional, 12, 60, 0}
	asCheckpoint = &role{"a checkpoint", optional, 13, 24, 0}
)

// casting gives each fact its role under an overlay. It must meet them latest first.
type casting struct {
	*reports
	overlay Overlay
	// subjects holds the steps that the bundle is about, and upstream also those that fed them.
	subjects, upstream map[string]bool
	needed             map[string]bool
	directive          *ledger.Fact
	// The facts met so far gave these.
	active    map[int]bool
	diagnosis bool
}

func newCasting(r *reports) *casting {
	c := &casting{reports: r, overlay: r.overlay(), subjects: set(r.steps()), needed: set(r.Needs), active: map[int]bool{}}
	if c.overlay == Diagnosis && r.run != nil {
		c.upstream = r.run.Upstream(r.steps()...)
	}
	if c.overlay == Restart {
		c.directive = directiveOf(r.run)
	}
	return c
}

func set[T comparable](list []T) map[T]bool {
	members := make(map[T]bool, len(list))
	for _, member := range list {
		members[member] = true
	}
	return members
}

// cast gives a fact's role, or the reason why it has none.
func (c *casting) cast(f *ledger.Fact) (*role, string) {
	var r *role
	reason := reasonOverlay
	switch {
	case f.Expired:
		return nil, reasonExpired
	case c.focused() && f.Private() && f.Step != c.Step && !c.needed[f.Step], f.Kind == record.Checkpoint && f.Validated && f.Private():
		return nil, reasonOverlay
	case f.Pinned && f.Next == nil && !f.Unrecovered():
		if c.product(f); f.Kind == record.Obligation {
			return asObligation, ""
		}
		return asPinned, ""
	case f.Unrecovered():
		return asFailure, ""
	case f.Recovery != nil:
		r = asRecovered
	case f.Kind == record.Product:
		r, reason = c.product(f)
	case f.Next != nil:
		return nil, reasonReplaced
	default:
		r = c.byKind(f)
	}
	if r != nil && r.need == optional && !c.reads(f) {
		return nil, reasonNotRead
	}
	return r, reason
}

func (c *casting) reads(f *ledger.Fact) bool {
	return len(c.Reads) == 0 || slices.ContainsFunc(c.Reads, func(r Read) bool {
		return r.Kind == f.Kind && (r.Name == "" || r.Name == f.Name)
	})
}

// addressed reports whether a fact is meant for the step that will read the bundle.
func (c *casting) addressed(f *ledger.Fact) bool {
	return c.Step == "" || f.Step == "" || f.Step == c.Step
}

func (c *casting) byKind(f *ledger.Fact) *role {
	if f.Status == record.Deferred && f.Kind != record.Task && f.Kind != record.Obligation && f.Kind != record.Control {
		return asWaiting
	}
	switch f.Kind {
	case record.Truth:
		return asTruth
	case record.Reference:
		return asReference
	case record.Outcome:
		return asOutcome
	case record.Artifact:
		return asArtifact
	case record.Audit:
		return asAudit
	case record.Control, record.Diagnosis:
		return c.decision(f)
	}
	if !c.addressed(f) && (c.overlay != Diagnosis || f.Kind == record.Task || f.Kind == record.Obligation) {
		return nil
	}
	switch f.Kind {
	case record.Task:
		return asTask
	case record.Obligation:
		return asObligation
	case record.Feedback:
		return asFeedback
	case record.Validation:
		return asCheck
	case record.Checkpoint:
		return asCheckpoint
	}
	if c.overlay == Diagnosis && (f.Step == "" || c.subjects[f.Step]) {
		return asSuspect
	}
	if c.upstream[f.Step] {
		return asUpstream
	}
	return asCall
}

// decision hands a restart its directive and the latest validated diagnosis.
func (c *casting) decision(f *ledger.Fact) *role {
	if f == c.directive {
		return asDirective
	}
	if c.overlay == Restart && f.Cycle >= c.run.Cycle-1 && f.Kind == record.Diagnosis && f.Validated && !c.diagnosis {
		c.diagnosis = true
		return asDiagnosis
	}
	return asDecision
}

// directiveOf finds the decision that opened the run's cycle: the last of the cycle before,
// if it followed that cycle's failures, and else the first of this one. A model never directs.
func directiveOf(v *ledger.View) (directive *ledger.Fact) {
	for i := range v.Facts {
		switch f := &v.Facts[i]; {
		case f.Cycle == v.Cycle-1 && f.Status.Bad() && f.Kind != record.Outcome && f.Kind != record.Control:
			directive = nil
		case f.Kind != record.Control || f.Source == record.Model:
		case f.Cycle == v.Cycle-1, f.Cycle == v.Cycle && (directive == nil || f.Validated):
			directive = f
		}
	}
	return directive
}

// product casts the latest valid product of each step that is needed, and what went wrong where that helps.
func (c *casting) product(f *ledger.Fact) (*role, string) {
	latest := f.Next == nil
	active := !f.Invalid && (latest || !c.active[f.Slot])
	if active {
		c.active[f.Slot] = true
	}
	own := f.Step != "" && f.Step == c.Step || c.Step == "" && f.Invalid && c.subjects[f.Step]
	switch {
	case own && latest && c.overlay != Production:
		return asOwnProduct, ""
	case !latest && (!active || own || c.overlay == Diagnosis):
		return nil, reasonReplaced
	case f.Invalid && c.overlay != Diagnosis:
		return nil, reasonInvalid
	case own:
		return nil, reasonOverlay
	case c.needed[f.Step] || c.upstream[f.Step]:
		return asNeeded, ""
	case len(c.needed) > 0:
		return nil, reasonOverlay
	}
	return asProduct, ""
}
