package bert

import (
	"cmp"
	"math"
	"slices"

	"github.com/dossier/dossier/embed/internal/kernel"
)

// Check finds what Convert would refuse in all but the weights themselves.
func Check(f Folder) error {
	if _, _, err := readConfig(f); err != nil {
		return err
	}
	_, err := f.find(WeightsFile)
	return err
}

// Convert returns the contents of a packed file for the model in f.
func Convert(f Folder) ([]byte, error) {
	c, vocabulary, err := readConfig(f)
	if err != nil {
		return nil, err
	}
	path, err := f.find(WeightsFile)
	if err != nil {
		return nil, err
	}
	mapped, err := mapFile(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = mapped.Unmap() }()
	t, err := parseTensors(mapped)
	if err != nil {
		return nil, err
	}
	return packer{&c, t}.pack(vocabulary)
}

type packer struct {
	*config
	tensors
}

func (p packer) pack(vocabulary []string) ([]byte, error) {
	if err := p.check(p.config); err != nil {
		return nil, err
	}
	p.Outliers = p.outliers()
	data, w, err := newPacked(p.config, vocabulary)
	if err != nil {
		return nil, err
	}
	p.packWords(w)
	p.packPositions(w.positions)
	p.packNorm(w.embedded, "embeddings.")
	for i, l := range w.layers {
		p.packAttention(l, layerPrefix(i)+"attention.")
		p.packFeedForward(l, layerPrefix(i))
	}
	return seal(data), nil
}

// outliers finds the three dimensions that layer norms amplify most. [CLS] and
// [SEP] are huge there; rounding them with the rest triples the error in short texts.
func (p packer) outliers() []int {
	gains, dimensions := make([]float32, p.Width), make([]int, p.Width)
	for l := range p.Layers {
		for i, gain := range p.row(layerPrefix(l)+"attention.output.LayerNorm.weight", 0) {
			gains[i] += max(gain, -gain)
			dimensions[i] = i
		}
	}
	slices.SortStableFunc(dimensions, func(a, b int) int { return cmp.Compare(gains[b], gains[a]) })
	return dimensions[:min(3, p.Width)]
}

func (p packer) row(name string, i int) []float32 { return p.floats(name, i*p.Width, p.Width) }

func (p packer) packWords(w weights) {
	for id := range p.Words {
		row, scale := p.row("embeddings.word_embeddings.weight", id), float32(1e-15)
		for _, v := range row {
			scale = max(scale, v/math.MaxInt16, -v/math.MaxInt16)
		}
		w.wordScales[id] = scale
		for i, v := range row {
			w.words[id*p.paddedWidth()+i] = int16(math.RoundToEven(float64(v / scale)))
		}
	}
}

func (p packer) packPositions(positions kernel.Matrix) {
	kind := p.row("embeddings.token_type_embeddings.weight", 0)
	for t := range p.Window {
		for i, v := range p.row("embeddings.position_embeddings.weight", t) {
			positions.Row(t)[i] = v + kind[i]
		}
	}
}

func (p packer) packNorm(n norm, prefix string) {
	copy(n.gain, p.row(prefix+"LayerNorm.weight", 0))
	copy(n.shift, p.row(prefix+"LayerNorm.bias", 0))
}

func (p packer) packAttention(l layer, prefix string) {
	size := p.Width / p.Heads
	for i := range p.Width {
		head, column := l.heads[i/size], i%size
		p.packNeuron(head, column, prefix+"self.query", i, p.queryScale())
		p.packNeuron(head, column+p.headWidth(), prefix+"self.key", i, 1)
		p.packNeuron(head, column+2*p.headWidth(), prefix+"self.value", i, 1)

		row, padded := p.row(prefix+"output.dense.weight", i), make([]float32, p.attendedWidth())
		for h := range p.Heads {
			copy(padded[h*p.headWidth():], row[h*size:][:size])
		}
		l.merge.setColumn(i, padded)
	}
	copy(l.mergeBias, p.row(prefix+"output.dense.bias", 0))
	p.packNorm(l.merged, prefix+"output.")
}

func (p packer) packFeedForward(l layer, prefix string) {
	for i := range p.Inner {
		p.packNeuron(l.slices[i/kernel.Depth].up, i%kernel.Depth, prefix+"intermediate.dense", i, 1)
	}
	for i := range p.Width {
		row := p.floats(prefix+"output.dense.weight", i*p.Inner, p.Inner)
		for s, slice := range l.slices {
			slice.down.setColumn(i, row[s*kernel.Depth:])
		}
	}
	copy(l.outputBias, p.row(prefix+"output.dense.bias", 0))
	p.packNorm(l.output, prefix+"output.")
}

// packNeuron puts output i of a dense layer, times scale, in a column of a.
func (p packer) packNeuron(a affine, column int, name string, i int, scale float32) {
	row := p.row(name+".weight", i)
	for j := range row {
		row[j] *= scale
	}
	a.exact.Row(0)[column] = p.floats(name+".bias", i, 1)[0] * scale
	for o, dimension := range p.Outliers {
		a.exact.Row(1 + o)[column], row[dimension] = row[dimension], 0
	}
	a.setColumn(column, row)
}

func (l linear) setColumn(column int, weights []float32) {
	for b, tiles := range l {
		var block [kernel.Depth]float32
		copy(block[:], weights[b*kernel.Depth:])
		tiles[column/kernel.Lanes].SetColumn(column%kernel.Lanes, &block)
	}
}
