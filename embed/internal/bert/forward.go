package bert

import (
	"slices"

	"github.com/dossier/dossier/embed/internal/kernel"
	"github.com/dossier/dossier/embed/internal/wordpiece"
)

// The part of a layer that treats tokens apart takes this many at a time, to stay in cache.
const chunk = 96

// A pass is the memory for one text at a time. Matrices have a row for each token.
type pass struct {
	*Model
	tokens wordpiece.Encoding

	state     kernel.Matrix // the hidden state
	exact     kernel.Matrix // 1 for the bias, then the state's outliers
	head      kernel.Matrix // one head's queries, keys and values
	attended  kernel.Matrix // what every head attended to
	inner     kernel.Matrix // one slice of the feed-forward layer
	queries   kernel.Matrix // one panel of queries, a column each
	attention kernel.Matrix // their attention to each token

	input, innerInput []kernel.Block
}

func resize(m *kernel.Matrix, rows, columns int) {
	*m = kernel.Matrix{Data: slices.Grow(m.Data[:0], rows*columns)[:rows*columns], Stride: columns}
}

func (p *pass) run(step func() error) error {
	n := len(p.tokens.IDs)
	p.reserve(n)
	p.lookUp()
	for i := range p.layers {
		if err := p.attend(&p.layers[i], n, step); err != nil {
			return err
		}
		for first := 0; first < n; first += chunk {
			if err := p.feedForward(&p.layers[i], first, min(chunk, n-first), step); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *pass) reserve(n int) {
	resize(&p.state, n, p.paddedWidth())
	resize(&p.exact, n, 1+len(p.Outliers))
	resize(&p.head, n, 3*p.headWidth())
	resize(&p.attended, n, p.attendedWidth())
	resize(&p.inner, min(n, chunk), kernel.Depth)
	resize(&p.queries, p.headWidth(), kernel.Lanes)
	resize(&p.attention, n, kernel.Lanes)
	clear(p.attended.Data) // its padding is never written
}

func (p *pass) lookUp() {
	for t, id := range p.tokens.IDs {
		row, scale := p.state.Row(t), p.wordScales[id]
		for i, v := range p.words[int(id)*len(row):][:len(row)] {
			row[i] = float32(v) * scale
		}
		p.normalise(row, p.positions.Row(t), p.embedded)
	}
}

func (p *pass) normalise(row, bias []float32, n norm) {
	kernel.LayerNorm(row, bias, n.gain, n.shift, p.Width, p.Epsilon)
}

func (p *pass) attend(l *layer, n int, step func() error) error {
	p.readState(p.state, n)
	for h, head := range l.heads {
		if err := step(); err != nil {
			return err
		}
		p.apply(head, p.head, n)
		for first := 0; first < n; first += kernel.Lanes {
			p.attendPanel(p.attended.From(first, h*p.headWidth()), p.head.From(first, 0), min(kernel.Lanes, n-first), n)
		}
	}
	return nil
}

// attendPanel computes what count queries take from n tokens. Columns past
// count hold leftovers, which stay in their columns and are never read.
func (p *pass) attendPanel(dst, queries kernel.Matrix, count, n int) {
	panel, columns := p.queries.Data, p.headWidth()
	for q := range count {
		for i, v := range queries.Row(q)[:columns] {
			panel[i*kernel.Lanes+q] = v
		}
	}
	kernel.MulPanel(p.attention, p.head.From(0, columns), p.queries, n, columns)
	kernel.Softmax(p.attention.Data, n)
	for c := 0; c < columns; c += kernel.Lanes {
		kernel.MulPanelTransposed(dst.From(0, c), p.attention, p.head.From(0, 2*columns+c), count, n)
	}
}

// feedForward finishes a layer for n tokens. Both residuals are summed in place.
func (p *pass) feedForward(l *layer, first, n int, step func() error) error {
	state := p.state.From(first, 0)
	p.input = quantise(p.input, p.attended.From(first, 0), n)
	l.merge.add(state, p.input, n)
	for t := range n {
		p.normalise(state.Row(t), l.mergeBias, l.merged)
	}
	p.readState(state, n)
	for _, slice := range l.slices {
		if err := step(); err != nil {
			return err
		}
		p.apply(slice.up, p.inner, n)
		kernel.GELU(p.inner.Data, n)
		p.innerInput = quantise(p.innerInput, p.inner, n)
		slice.down.add(state, p.innerInput, n)
	}
	for t := range n {
		p.normalise(state.Row(t), l.outputBias, l.output)
	}
	return nil
}

// readState makes n rows of the state the input of apply.
func (p *pass) readState(state kernel.Matrix, n int) {
	for t := range n {
		row, exact := state.Row(t), p.exact.Row(t)
		exact[0] = 1
		for o, dimension := range p.Outliers {
			exact[1+o], row[dimension] = row[dimension], 0
		}
	}
	p.input = quantise(p.input, state, n)
	for t := range n {
		for o, dimension := range p.Outliers {
			state.Row(t)[dimension] = p.exact.Row(t)[1+o]
		}
	}
}

func (p *pass) apply(a affine, dst kernel.Matrix, n int) {
	for c := 0; c < dst.Stride; c += kernel.Lanes {
		kernel.MulPanel(dst.From(0, c), p.exact, a.exact.From(0, c), n, p.exact.Stride)
	}
	a.add(dst, p.input, n)
}

// quantise rounds n rows: every row's first block, then every row's second, and so on.
func quantise(dst []kernel.Block, src kernel.Matrix, n int) []kernel.Block {
	blocks := src.Stride / kernel.Depth
	dst = slices.Grow(dst[:0], blocks*n)[:blocks*n]
	for b := range blocks {
		kernel.Quantise(dst[b*n:][:n], src.From(0, b*kernel.Depth))
	}
	return dst
}

func (l linear) add(dst kernel.Matrix, input []kernel.Block, n int) {
	for b, tiles := range l {
		kernel.MulAdd(dst, input[b*n:][:n], tiles)
	}
}
