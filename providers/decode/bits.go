package decode

import (
	"math"
	"math/bits"
	"strings"
)

// SetBits counts the bits of a value that are 1, as BITCOUNT does.
func SetBits(value string) (count int64) {
	for _, b := range []byte(value) {
		count += int64(bits.OnesCount8(b))
	}
	return count
}

// parseBitmap lists the first offsets at which GETBIT gives 1.
func parseBitmap(r *reader) *node {
	const maxOffsets = 100_000
	value, offsets, name := r.rest(), r.list(), "offsets"
	for at := 0; at < 8*len(value) && len(offsets.items) < maxOffsets; at++ {
		if value[at/8]&(0x80>>(at%8)) != 0 {
			offsets.add(r.int(int64(at)))
		}
	}
	count := SetBits(value)
	if count > maxOffsets {
		name = "first_offsets"
	}
	bitmap := r.set(r.set(r.object(""), "set_bits", r.int(count)), "bits", r.int(8*int64(len(value))))
	return r.set(bitmap, name, offsets)
}

// The form of Redis's HyperLogLog: a header of 16 bytes, then registers of 6 bits or their run lengths.
const (
	hllMagic     = "HYLL"
	hllRegisters = 1 << 14
	hllHashBits  = 50
)

func hyperLogLogSignature(value string) likeness {
	return alikeIf(len(value) > len(hllMagic) && strings.HasPrefix(value, hllMagic) && value[len(hllMagic)] <= 1)
}

// parseHyperLogLog counts here, since PFCOUNT writes its answer into the key.
func parseHyperLogLog(r *reader) *node {
	r.expect(hllMagic)
	encoding, sparse := "dense", r.byte() == 1
	r.take(11)
	var histogram [64]float64
	if sparse {
		encoding = "sparse"
		for seen := 0; seen != hllRegisters && r.ok(); {
			value, run := sparseRun(r)
			histogram[value] += float64(run)
			seen += run
		}
	} else {
		for range hllRegisters / 4 {
			four := r.little(3)
			for i := range 4 {
				histogram[four>>(6*i)&63]++
			}
		}
	}
	return r.set(r.set(r.object(""), "count", r.float(estimate(&histogram), 64)), "encoding", r.text(encoding))
}

func sparseRun(r *reader) (value, run int) {
	switch op := int(r.byte()); {
	case op >= 0x80:
		return op>>2&31 + 1, op&3 + 1
	case op >= 0x40:
		return 0, (op&63<<8 | int(r.byte())) + 1
	default:
		return 0, op + 1
	}
}

// estimate is the estimator that Redis uses: Otmar Ertl's, arXiv:1702.01284, algorithm 6.
func estimate(histogram *[64]float64) float64 {
	const m = hllRegisters
	z := m * tau(1-histogram[hllHashBits+1]/m)
	for k := hllHashBits; k > 0; k-- {
		z = (z + histogram[k]) / 2
	}
	return math.Round(m * m / (2 * math.Ln2) / (z + m*sigma(histogram[0]/m)))
}

func sigma(x float64) float64 {
	if x >= 1 {
		return math.Inf(1)
	}
	sum := x
	for weight, last := 1.0, -1.0; sum != last; weight *= 2 {
		x *= x
		last, sum = sum, sum+x*weight
	}
	return sum
}

func tau(x float64) float64 {
	if x <= 0 || x >= 1 {
		return 0
	}
	sum := 1 - x
	for weight, last := 0.5, -1.0; sum != last; weight /= 2 {
		x = math.Sqrt(x)
		last, sum = sum, sum-(1-x)*(1-x)*weight
	}
	return sum / 3
}
