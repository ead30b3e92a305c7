package schema

import (
	"encoding/json"
	"hash/maphash"
	"reflect"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/syncmend/syncmend/internal/kube"
)

// Index makes each schema once, when it is first asked for. The zero value is ready, and is safe for concurrent use.
type Index struct {
	mutex  sync.Mutex
	byType map[reflect.Type]*Schema
	// byCRD holds the versions of each CRD by a hash of its JSON, since every render has its own copy of that.
	byCRD map[uint64]map[string]*Schema
	seed  maphash.Seed
}

func (x *Index) lock() {
	x.mutex.Lock()
	if x.byType == nil {
		x.byType = map[reflect.Type]*Schema{}
		x.byCRD = map[uint64]map[string]*Schema{}
		x.seed = maphash.MakeSeed()
	}
}

// BuiltIn returns the schema of a kind of Kubernetes itself, or nil.
func (x *Index) BuiltIn(kind kube.GroupKind, version string) *Schema {
	name := runtimeschema.GroupVersionKind{Group: kind.Group, Version: version, Kind: kind.Kind}
	goType, isKnown := scheme.Scheme.AllKnownTypes()[name]
	if !isKnown {
		return nil
	}
	x.lock()
	defer x.mutex.Unlock()
	return x.ofType(goType)
}

// Metadata returns the schema of any object: it knows the metadata, and allows all else.
func (x *Index) Metadata() *Schema {
	x.lock()
	defer x.mutex.Unlock()
	return x.ofType(reflect.TypeFor[metav1.PartialObjectMetadata]())
}

// Custom returns the schema of one version of a CRD, which is given as JSON. It is nil if the CRD has none.
func (x *Index) Custom(crd []byte, version string) *Schema {
	x.lock()
	defer x.mutex.Unlock()
	key := maphash.Bytes(x.seed, crd)
	if x.byCRD[key] == nil {
		x.byCRD[key] = versionsOf(crd, x.ofType(reflect.TypeFor[metav1.ObjectMeta]()))
	}
	return x.byCRD[key][version]
}

func (x *Index) ofType(goType reflect.Type) *Schema {
	if known, ok := x.byType[goType]; ok {
		return known
	}
	if goType.Kind() == reflect.Pointer {
		return x.ofType(goType.Elem())
	}
	s := &Schema{}
	x.byType[goType] = s // first, since a type may hold itself
	switch kind := goType.Kind(); {
	case goType == reflect.TypeFor[intstr.IntOrString]():
		s.typeName = intOrString
	case goType == reflect.TypeFor[resource.Quantity]():
		s.typeName = quantityType
	case reflect.PointerTo(goType).Implements(reflect.TypeFor[json.Unmarshaler]()):
		// The type decodes itself, so its Go fields say nothing of its JSON.
	case kind == reflect.String, goType == reflect.TypeFor[[]byte]():
		s.typeName = stringType
	case kind == reflect.Bool:
		s.typeName = booleanType
	case kind == reflect.Int32, kind == reflect.Int64:
		s.typeName = integerType
	case kind == reflect.Slice:
		s.typeName = arrayType
		s.elements = x.ofType(goType.Elem())
	case kind == reflect.Map:
		s.typeName = objectType
		s.elements = x.ofType(goType.Elem())
	case kind == reflect.Struct:
		s.typeName = objectType
		s.properties = map[string]*Schema{}
		x.addFields(s, goType)
	}
	return s
}

func (x *Index) addFields(s *Schema, structType reflect.Type) {
	for field := range structType.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name != "" {
			s.properties[name] = x.ofType(field.Type)
		} else if field.Anonymous && field.Type.Kind() == reflect.Struct {
			x.addFields(s, field.Type)
		}
	}
}
