package embed

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nlpodyssey/safetensors"
	"github.com/x448/float16"
)

// No size suits the kernels, so every kind of padding is tested.
const tinyWidth, tinyHeads, tinyInner, tinyLayers, tinyPositions = 140, 7, 200, 2, 120

var tinyWords = strings.Fields("[UNK] [CLS] [SEP] the deploy failed disk is full Disk query passage : 中 文")

type object = map[string]any

// A tiny is a BERT with random weights, and a plain float64 version of what it computes.
type tiny struct {
	files   object
	weights map[string][][]float64
	dtype   safetensors.DType
}

func newTiny(seed uint64) *tiny {
	ids := object{}
	for id, word := range tinyWords {
		ids[word] = id
	}
	return &tiny{dtype: safetensors.F32, weights: tinyWeights(rand.New(rand.NewPCG(seed, 0))), files: object{
		"config.json": object{
			"model_type": "bert", "hidden_size": tinyWidth, "num_attention_heads": tinyHeads, "intermediate_size": tinyInner,
			"num_hidden_layers": tinyLayers, "vocab_size": len(tinyWords), "max_position_embeddings": tinyPositions,
		},
		"modules.json":          []object{{"type": "models.Transformer"}, {"type": "models.Pooling"}},
		"1_Pooling/config.json": object{"pooling_mode_mean_tokens": true, "pooling_mode_cls_token": false},
		"tokenizer.json": object{
			"normalizer": object{"type": "BertNormalizer", "lowercase": true, "handle_chinese_chars": true},
			"model":      object{"continuing_subword_prefix": "##", "vocab": ids},
		},
	}}
}

func tinyWeights(rng *rand.Rand) map[string][][]float64 {
	weights := map[string][][]float64{}
	add := func(name string, rows, columns int, mean, deviation float64) {
		for range rows {
			row := make([]float64, columns)
			for i := range row {
				row[i] = mean + deviation*rng.NormFloat64()
			}
			weights[name] = append(weights[name], row)
		}
	}
	dense := func(name string, out, in int) {
		add(name+".weight", out, in, 0, 0.1)
		add(name+".bias", 1, out, 0, 0.2)
	}
	norm := func(prefix string) {
		add(prefix+"LayerNorm.weight", 1, tinyWidth, 1, 0.2)
		add(prefix+"LayerNorm.bias", 1, tinyWidth, 0, 0.2)
	}
	add("embeddings.word_embeddings.weight", len(tinyWords), tinyWidth, 0, 1)
	add("embeddings.position_embeddings.weight", tinyPositions, tinyWidth, 0, 0.5)
	add("embeddings.token_type_embeddings.weight", 2, tinyWidth, 0, 0.5)
	norm("embeddings.")
	for l := range tinyLayers {
		prefix := fmt.Sprintf("encoder.layer.%d.", l)
		for _, part := range []string{"self.query", "self.key", "self.value", "output.dense"} {
			dense(prefix+"attention."+part, tinyWidth, tinyWidth)
		}
		dense(prefix+"intermediate.dense", tinyInner, tinyWidth)
		dense(prefix+"output.dense", tinyWidth, tinyInner)
		norm(prefix + "attention.output.")
		norm(prefix + "output.")
	}
	return weights
}

// save writes the model to a new folder. A file given as a string is written as it stands.
func (m *tiny) save(t *testing.T) string {
	t.Helper()
	folder := t.TempDir()
	write(t, filepath.Join(folder, "model.safetensors"), m.safetensors(t))
	for name, content := range m.files {
		data, err := json.Marshal(content)
		must(t, err)
		if text, ok := content.(string); ok {
			data = []byte(text)
		}
		write(t, filepath.Join(folder, name), data)
	}
	return folder
}

func write(t *testing.T, path string, data []byte) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, data, 0o644))
}

func (m *tiny) safetensors(t *testing.T) []byte {
	views := map[string]safetensors.TensorView{}
	for name, rows := range m.weights {
		var data []byte
		for _, v := range slices.Concat(rows...) {
			switch bits := math.Float32bits(float32(v)); m.dtype {
			case safetensors.F16:
				data = binary.LittleEndian.AppendUint16(data, float16.Fromfloat32(float32(v)).Bits())
			case safetensors.BF16:
				data = binary.LittleEndian.AppendUint16(data, uint16(bits>>16))
			default:
				data = binary.LittleEndian.AppendUint32(data, bits)
			}
		}
		shape := []uint64{uint64(len(rows)), uint64(len(rows[0]))}
		if len(rows) == 1 {
			shape = shape[1:]
		}
		view, err := safetensors.NewTensorView(m.dtype, shape, data)
		must(t, err)
		views[name] = view
	}
	data, err := safetensors.Serialize(views, nil)
	must(t, err)
	return data
}

// states returns the last hidden state of each of the tokens, which spaces separate.
func (m *tiny) states(tokens string) (states [][]float64) {
	for i, token := range strings.Fields("[CLS] " + tokens + " [SEP]") {
		word := m.weights["embeddings.word_embeddings.weight"][slices.Index(tinyWords, token)]
		place := sum(m.weights["embeddings.position_embeddings.weight"][i], m.weights["embeddings.token_type_embeddings.weight"][0])
		states = append(states, m.norm("embeddings.", sum(word, place)))
	}
	for l := range tinyLayers {
		prefix := fmt.Sprintf("encoder.layer.%d.", l)
		for i, attended := range m.attend(prefix+"attention.self.", states) {
			x := m.norm(prefix+"attention.output.", sum(states[i], m.dense(prefix+"attention.output.dense", attended)))
			inner := m.dense(prefix+"intermediate.dense", x)
			for j, v := range inner {
				inner[j] = v / 2 * (1 + math.Erf(v/math.Sqrt2))
			}
			states[i] = m.norm(prefix+"output.", sum(x, m.dense(prefix+"output.dense", inner)))
		}
	}
	return states
}

func (m *tiny) attend(prefix string, states [][]float64) (attended [][]float64) {
	const size = tinyWidth / tinyHeads
	var keys, values [][]float64
	for _, x := range states {
		keys, values = append(keys, m.dense(prefix+"key", x)), append(values, m.dense(prefix+"value", x))
	}
	for _, x := range states {
		query, out, totals := m.dense(prefix+"query", x), make([]float64, tinyWidth), [tinyHeads]float64{}
		for j := range states {
			for h := range tinyHeads {
				weight := math.Exp(dot(query[h*size:][:size], keys[j][h*size:]) / math.Sqrt(size))
				totals[h] += weight
				for i := h * size; i < (h+1)*size; i++ {
					out[i] += weight * values[j][i]
				}
			}
		}
		for i := range out {
			out[i] /= totals[i/size]
		}
		attended = append(attended, out)
	}
	return attended
}

func (m *tiny) dense(name string, x []float64) (y []float64) {
	for _, row := range m.weights[name+".weight"] {
		y = append(y, dot(row, x))
	}
	return sum(y, m.weights[name+".bias"][0])
}

func (m *tiny) norm(prefix string, x []float64) []float64 {
	mean := dot(x, slices.Repeat([]float64{1.0 / tinyWidth}, tinyWidth))
	deviation := math.Sqrt(dot(x, x)/tinyWidth - mean*mean)
	for i, gain := range m.weights[prefix+"LayerNorm.weight"][0] {
		x[i] = (x[i] - mean) / deviation * gain
	}
	return sum(x, m.weights[prefix+"LayerNorm.bias"][0])
}

func sum(rows ...[]float64) []float64 {
	total := make([]float64, len(rows[0]))
	for _, row := range rows {
		for i, v := range row {
			total[i] += v
		}
	}
	return total
}

func dot[A, B float32 | float64](a []A, b []B) (total float64) {
	for i, v := range a {
		total += float64(v) * float64(b[i])
	}
	return total
}
