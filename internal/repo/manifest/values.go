package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
)

const (
	// MaxDepth is how deeply a document may nest.
	MaxDepth = 500
	// MaxExpandedSize is how large a document may be once its aliases are expanded.
	MaxExpandedSize = 64 << 20

	largestExactFloat = 1 << 53
	// nodeCost is about what one value takes in memory.
	nodeCost = 16
)

var (
	errTooDeep  = fmt.Errorf("nested deeper than the limit of %d levels", MaxDepth)
	errTooLarge = fmt.Errorf("the document, with its aliases expanded, passes the limit of %d MiB", MaxExpandedSize>>20)
)

// normalize copies a decoded value into JSON's types, under the limits.
func normalize(value any) (any, error) {
	budget := budget(MaxExpandedSize)
	return budget.convert(value, 0)
}

type budget int

func (b *budget) convert(value any, depth int) (any, error) {
	if depth > MaxDepth {
		return nil, errTooDeep
	}
	if *b -= nodeCost; *b < 0 {
		return nil, errTooLarge
	}
	switch v := value.(type) {
	case map[any]any:
		return convertMap(b, v, depth)
	case map[string]any:
		return convertMap(b, v, depth)
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			var err error
			if list[i], err = b.convert(item, depth+1); err != nil {
				return nil, err
			}
		}
		return list, nil
	case string:
		*b -= budget(len(v))
	case int:
		return wholeNumber(int64(v)), nil
	case int64:
		return wholeNumber(v), nil
	case json.Number:
		if n, err := v.Int64(); err == nil {
			return wholeNumber(n), nil
		}
		return v.Float64()
	case float64:
		if math.IsInf(v, 0) || math.IsNaN(v) {
			return nil, errors.New("JSON has no infinity or NaN; quote the value")
		}
	}
	return value, nil
}

func convertMap[K comparable](b *budget, in map[K]any, depth int) (any, error) {
	out := make(map[string]any, len(in))
	for key, item := range in {
		name, err := keyName(key)
		if err != nil {
			return nil, err
		}
		*b -= budget(len(name))
		if out[name], err = b.convert(item, depth+1); err != nil {
			return nil, err
		}
	}
	if len(out) < len(in) {
		return nil, errors.New("two keys of one mapping differ only in their quotes")
	}
	return out, nil
}

func wholeNumber(n int64) any {
	if n > largestExactFloat || n < -largestExactFloat {
		return n
	}
	return float64(n)
}

// keyName spells a key as sigs.k8s.io/yaml does.
func keyName(key any) (string, error) {
	switch k := key.(type) {
	case string:
		return k, nil
	case int, int64, bool:
		return fmt.Sprint(k), nil
	case float64:
		return strconv.FormatFloat(k, 'g', -1, 32), nil
	}
	return "", errors.New("a mapping has a key that is null or too large a number")
}
