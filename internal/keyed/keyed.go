// Package keyed holds data whose schema is not ours, such as a config file or a
// cron job, with its keys in the order they were written.
//
// A value is nil, bool, int64, BigInt, float64, string, []any or *Map.
package keyed

import (
	"iter"
	"math"
	"slices"
)

// BigInt holds the decimal digits of an integer too large for int64.
type BigInt string

// Map is a mapping that remembers key order. A nil *Map reads as empty.
type Map struct {
	keys   []string
	values map[string]any
}

// Of builds a Map from alternating keys and values.
func Of(pairs ...any) *Map {
	m := &Map{}
	for i := 0; i < len(pairs); i += 2 {
		m.Set(pairs[i].(string), pairs[i+1])
	}
	return m
}

// Len returns the number of keys.
func (m *Map) Len() int { return len(m.Keys()) }

// Keys returns the keys in order. The caller must not change the slice.
func (m *Map) Keys() []string {
	if m == nil {
		return nil
	}
	return m.keys
}

// All yields keys and values in order.
func (m *Map) All() iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		for _, k := range m.Keys() {
			if !yield(k, m.values[k]) {
				return
			}
		}
	}
}

// Get follows path through nested maps.
func (m *Map) Get(path ...string) (any, bool) {
	var v any = m
	for _, key := range path {
		parent, _ := v.(*Map)
		if parent == nil {
			return nil, false
		}
		child, ok := parent.values[key]
		if !ok {
			return nil, false
		}
		v = child
	}
	return v, true
}

// As returns the value at path if it has type T, and else T's zero value.
func As[T any](m *Map, path ...string) T {
	v, _ := m.Get(path...)
	t, _ := v.(T)
	return t
}

// Set gives key a value. A key that is already there keeps its place.
func (m *Map) Set(key string, v any) {
	if _, ok := m.values[key]; !ok {
		m.keys = append(m.keys, key)
	}
	if m.values == nil {
		m.values = map[string]any{}
	}
	m.values[key] = v
}

// Delete removes key, if it is there. It is safe while ranging over m.Keys().
func (m *Map) Delete(key string) {
	if i := slices.Index(m.Keys(), key); i >= 0 {
		m.keys = slices.Concat(m.keys[:i], m.keys[i+1:])
		delete(m.values, key)
	}
}

// Clone returns a deep copy, never nil.
func (m *Map) Clone() *Map {
	c := &Map{}
	for k, v := range m.All() {
		c.Set(k, Clone(v))
	}
	return c
}

// Clone returns a deep copy of a value.
func Clone(v any) any {
	switch v := v.(type) {
	case *Map:
		return v.Clone()
	case []any:
		c := make([]any, len(v))
		for i := range v {
			c[i] = Clone(v[i])
		}
		return c
	}
	return v
}

// Equal compares two values. Key order does not count, and 1 equals 1.0.
func Equal(a, b any) bool {
	switch a := a.(type) {
	case *Map:
		b, ok := b.(*Map)
		if !ok || a.Len() != b.Len() {
			return false
		}
		for k, av := range a.All() {
			if bv, ok := b.Get(k); !ok || !Equal(av, bv) {
				return false
			}
		}
		return true
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, Equal)
	case int64:
		return b == a || b == float64(a)
	case float64:
		if n, ok := b.(int64); ok {
			return a == float64(n)
		}
		f, ok := b.(float64)
		return ok && (a == f || math.IsNaN(a) && math.IsNaN(f))
	}
	return a == b
}
