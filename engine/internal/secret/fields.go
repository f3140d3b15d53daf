package secret

import "reflect"

// MaskFields passes every string that can be reached from pointer through mask:
// exported fields, the elements of slices and arrays, the keys and values of
// maps, and what pointers and interfaces hold. It writes only where mask changes
// something. The value must hold no cycle.
func MaskFields(pointer any, mask func(string) string) {
	maskValue(reflect.ValueOf(pointer), mask)
}

// maskValue reports whether it changed anything.
func maskValue(v reflect.Value, mask func(string) string) (changed bool) {
	switch v.Kind() {
	case reflect.String:
		if masked := mask(v.String()); masked != v.String() {
			v.SetString(masked)
			return true
		}
	case reflect.Pointer:
		return !v.IsNil() && maskValue(v.Elem(), mask)
	case reflect.Interface:
		if v.IsNil() {
			return false
		}
		if held, changed := maskedCopy(v.Elem(), mask); changed {
			v.Set(held)
			return true
		}
	case reflect.Struct:
		for i := range v.NumField() {
			// An embedded struct has exported fields even if its own type is private.
			if field := v.Field(i); field.CanSet() || v.Type().Field(i).Anonymous && field.Kind() == reflect.Struct {
				changed = maskValue(field, mask) || changed
			}
		}
	case reflect.Slice, reflect.Array:
		if v.Type().Elem().Kind() == reflect.Uint8 {
			return maskBytes(v, mask)
		}
		for i := range v.Len() {
			changed = maskValue(v.Index(i), mask) || changed
		}
	case reflect.Map:
		return maskMap(v, mask)
	}
	return changed
}

// maskedCopy is maskValue for a value that cannot be changed where it is.
func maskedCopy(v reflect.Value, mask func(string) string) (masked reflect.Value, changed bool) {
	masked = reflect.New(v.Type()).Elem()
	masked.Set(v)
	return masked, maskValue(masked, mask)
}

// maskBytes takes a slice of bytes for text. An array of them is an id.
func maskBytes(v reflect.Value, mask func(string) string) (changed bool) {
	if v.Kind() == reflect.Array {
		return false
	}
	text := string(v.Bytes())
	masked := mask(text)
	if masked != text {
		v.SetBytes([]byte(masked))
	}
	return masked != text
}

func maskMap(v reflect.Value, mask func(string) string) (changed bool) {
	for _, key := range v.MapKeys() {
		maskedKey, keyChanged := maskedCopy(key, mask)
		value, valueChanged := maskedCopy(v.MapIndex(key), mask)
		if keyChanged || valueChanged {
			v.SetMapIndex(key, reflect.Value{})
			v.SetMapIndex(maskedKey, value)
			changed = true
		}
	}
	return changed
}
