package bert

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/nlpodyssey/safetensors"
	"github.com/x448/float16"
)

// tensors finds weights by their names in a plain BertModel.
type tensors map[string]safetensors.TensorView

// Older checkpoints name the parts of a layer norm differently.
var oldNames = strings.NewReplacer("LayerNorm.gamma", "LayerNorm.weight", "LayerNorm.beta", "LayerNorm.bias")

func parseTensors(data []byte) (tensors, error) {
	file, err := safetensors.Deserialize(data)
	if err != nil {
		return nil, fmt.Errorf("%s is cut short, or is only a Git LFS pointer; download it again: %w", WeightsFile, err)
	}
	t := tensors{}
	for _, tensor := range file.Tensors() {
		t[oldNames.Replace(strings.TrimPrefix(tensor.Name, "bert."))] = tensor.TensorView
	}
	return t, nil
}

// check verifies every tensor that packing reads, before any memory is spent on the config's word.
func (t tensors) check(c *config) error {
	err := cmp.Or(
		t.expect("embeddings.word_embeddings.weight", c.Words, c.Width),
		t.expect("embeddings.position_embeddings.weight", c.Window, c.Width),
		t.expect("embeddings.token_type_embeddings.weight", 1, c.Width),
		t.expect("embeddings.LayerNorm.weight", c.Width),
		t.expect("embeddings.LayerNorm.bias", c.Width),
	)
	shapes := map[string][]int{
		"attention.self.query": {c.Width, c.Width}, "attention.self.key": {c.Width, c.Width}, "attention.self.value": {c.Width, c.Width},
		"attention.output.dense": {c.Width, c.Width}, "attention.output.LayerNorm": {c.Width},
		"intermediate.dense": {c.Inner, c.Width}, "output.dense": {c.Width, c.Inner}, "output.LayerNorm": {c.Width},
	}
	for i := 0; i < c.Layers && err == nil; i++ {
		for part, shape := range shapes {
			name := layerPrefix(i) + part
			err = cmp.Or(err, t.expect(name+".weight", shape...), t.expect(name+".bias", shape[0]))
		}
	}
	return err
}

func layerPrefix(i int) string { return fmt.Sprintf("encoder.layer.%d.", i) }

// expect allows more rows than needed: the window may be shorter than the table of positions.
func (t tensors) expect(name string, shape ...int) error {
	tensor := t[name]
	got := tensor.Shape()
	if len(got) != len(shape) || got[0] < uint64(shape[0]) || len(got) == 2 && got[1] != uint64(shape[1]) {
		return unsupported("%s in %s has the shape %v, where %s implies %v", name, WeightsFile, got, architectureFile, shape)
	}
	if !slices.Contains([]safetensors.DType{safetensors.F32, safetensors.F16, safetensors.BF16}, tensor.DType()) {
		return unsupported("%s is of type %v", name, tensor.DType())
	}
	return nil
}

// floats returns n numbers of a tensor, from the given one on.
func (t tensors) floats(name string, first, n int) []float32 {
	tensor, x := t[name], make([]float32, n)
	data := tensor.Data()
	for i := range x {
		switch at := first + i; tensor.DType() {
		case safetensors.F16:
			x[i] = float16.Frombits(binary.LittleEndian.Uint16(data[2*at:])).Float32()
		case safetensors.BF16:
			x[i] = math.Float32frombits(uint32(binary.LittleEndian.Uint16(data[2*at:])) << 16)
		default:
			x[i] = math.Float32frombits(binary.LittleEndian.Uint32(data[4*at:]))
		}
	}
	return x
}
