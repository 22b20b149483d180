//go:build amd64 || arm64

package kernel

var vectorised = set{quantiseVector, mulAddVector, mulPanelVector, softmaxVector, geluVector, layerNormVector}

// The assembly reads these tables. Polynomials are minimax fits, highest power first.
//
//nolint:unused // read by the assembly
var (
	scaleLimits = [...]float32{1.0 / maxLength, 1.0 / maxByte, minScale}

	// 2ˣ within ±½, to 3e-6; then a floor on x that keeps results from being subnormal.
	exp2Table = [...]float32{0.00957010196, 0.0559178608, 0.240247448, 0.693121815, 0.999999261, -60}

	// P, where GELU(x) = x(½ + xP(x²)) to 4e-5; then the ½ and the range of the fit.
	geluTable = [...]float32{
		-1.30130378e-09, 1.04196621e-07, -3.65714746e-06, 7.48552404e-05,
		-0.00100649186, 0.00950540432, -0.0658878552, 0.398673403,
		0.5, -4, 4,
	}
)

func quantiseVector(dst []Block, src []float32, stride int)
func mulAddVector(dst []float32, stride int, rows []Block, tiles []Tile)
func mulPanelVector(dst []float32, dstStride int, a []float32, aStride, aStep int, b []float32, bStride, rows, depth int)
func softmaxVector(x []float32)
func geluVector(x []float32)
func layerNormVector(x, bias, gain, shift []float32, share, epsilon float32)
