package explore

import (
	"cmp"
	"math"
	"reflect"
	"slices"
	"unsafe"

	"example.com/cachelab/strategies"
)

// A hash stands for a history or a state. Among ten million, two are the same by chance once in 400,000 searches.
type hash uint64

func (h hash) with(x hash) hash {
	x += h*0x9e3779b97f4a7c15 + 0x2d358dccaa6c78a5
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func (h hash) withInt(n int) hash { return h.with(hash(n)) }

func bit(b bool) hash {
	if b {
		return 1
	}
	return 0
}

func (h hash) withText(text string) hash {
	for i := range len(text) {
		h = h.with(hash(text[i]))
	}
	return h.withInt(len(text))
}

// fingerprint hashes everything that can be reached from a value.
func fingerprint[T any](value *T) hash {
	var h heap
	return h.value(0, reflect.ValueOf(value).Elem()).with(h.sum())
}

// A heap numbers the objects that pointers and maps lead to, in the order in which they are
// met. It never drops one: a process may still hold an object that nothing else leads to.
type heap struct {
	objects []reflect.Value
	numbers map[object]int
	// functions has the code of those that were there when the heap was sealed. What a later one holds can't be seen.
	functions      []uintptr
	sealed, opaque bool
}

type object struct {
	address unsafe.Pointer
	of      reflect.Type
}

var callType, signalType = reflect.TypeFor[*strategies.Call](), reflect.TypeFor[*signal]()

func (hp *heap) number(v reflect.Value) int {
	name := object{v.UnsafePointer(), v.Type()}
	if hp.numbers == nil {
		hp.numbers = map[object]int{}
	}
	if hp.numbers[name] == 0 {
		hp.objects = append(hp.objects, v)
		hp.numbers[name] = len(hp.objects)
	}
	return hp.numbers[name]
}

func (hp *heap) overlaps(other *heap) bool {
	return slices.ContainsFunc(hp.objects, func(v reflect.Value) bool { return other.numbers[object{v.UnsafePointer(), v.Type()}] != 0 })
}

// sum hashes the objects, and those that they lead to.
func (hp *heap) sum() (h hash) {
	for i := 0; i < len(hp.objects); i++ {
		v := hp.objects[i]
		if v.Kind() == reflect.Pointer {
			h = hp.value(h, v.Elem())
			continue
		}
		keys := v.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return cmp.Compare(hp.value(0, a), hp.value(0, b)) })
		for _, key := range keys {
			h = hp.value(hp.value(h, key), v.MapIndex(key))
		}
		h = h.withInt(len(keys))
	}
	return h
}

func (hp *heap) value(h hash, v reflect.Value) hash {
	if !v.IsValid() || v.IsZero() {
		return h.with(0)
	}
	switch h = h.with(1); {
	case v.CanInt():
		return h.with(hash(v.Int()))
	case v.CanUint():
		return h.with(hash(v.Uint()))
	case v.CanFloat():
		return h.with(hash(math.Float64bits(v.Float())))
	}
	switch v.Kind() {
	case reflect.Bool:
	case reflect.String:
		return h.withText(v.String())
	case reflect.Struct:
		return hp.fields(h, v)
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			h = hp.value(h, v.Index(i))
		}
		return h.withInt(v.Len())
	case reflect.Interface:
		return hp.value(h.withText(v.Elem().Type().String()), v.Elem())
	case reflect.Pointer, reflect.Map:
		return hp.reference(h, v)
	case reflect.Func:
		if !hp.sealed {
			hp.functions = append(hp.functions, v.Pointer())
		}
		hp.opaque = hp.opaque || !slices.Contains(hp.functions, v.Pointer())
	default:
		hp.opaque = true
	}
	return h
}

// An essential is a struct with leftovers, which would make equal states look different.
type essential interface{ Essence() reflect.Value }

func (hp *heap) fields(h hash, v reflect.Value) hash {
	if v.NumMethod() > 0 && v.CanInterface() {
		if e, ok := reflect.TypeAssert[essential](v); ok {
			return hp.value(h, e.Essence())
		}
	}
	for i := range v.NumField() {
		field := v.Field(i)
		if kind := field.Kind(); field.CanAddr() && (kind == reflect.Struct || kind == reflect.Interface) {
			field = reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem() // as if it were exported
		}
		h = hp.value(h, field)
	}
	return h
}

func (hp *heap) reference(h hash, v reflect.Value) hash {
	switch v.Type() {
	case signalType:
		return h.withInt((*signal)(v.UnsafePointer()).number)
	case callType:
		hp.opaque = true
		return h
	}
	return h.withInt(hp.number(v))
}
