package mcp

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"
)

// schemaOf returns the schema of all of a tool's arguments, and that of those it lists.
func schemaOf[Args any](unlisted []string) (all, listed *jsonschema.Schema) {
	all, err := jsonschema.For[Args](nil)
	if err != nil {
		panic(err) // the type is ours
	}
	for _, property := range all.Properties {
		// Some models' APIs refuse a list of types, and bounds only cost tokens.
		if len(property.Types) > 0 {
			property.Type, property.Types = property.Types[len(property.Types)-1], nil
		}
		property.Minimum = nil
	}
	isUnlisted := func(name string) bool { return slices.Contains(unlisted, name) }
	listed = &jsonschema.Schema{
		Type: "object", Required: all.Required, Properties: map[string]*jsonschema.Schema{}, PropertyOrder: slices.DeleteFunc(all.PropertyOrder, isUnlisted),
	}
	maps.Copy(listed.Properties, all.Properties)
	maps.DeleteFunc(listed.Properties, func(name string, _ *jsonschema.Schema) bool { return isUnlisted(name) })
	return all, listed
}

// decode reads arguments as models really send them: "5" for 5, one string for
// a list, null for absent. Unknown ones are ignored.
func decode[Args any](raw json.RawMessage, schema *jsonschema.Schema, into *Args) error {
	var given map[string]json.RawMessage
	if len(raw) > 0 && json.Unmarshal(raw, &given) != nil {
		return fmt.Errorf("the arguments must be an object")
	}
	strict := []byte("{")
	for _, name := range slices.Sorted(maps.Keys(given)) {
		value := gjson.ParseBytes(given[name])
		property := schema.Properties[name]
		if property == nil || value.Type == gjson.Null || value.Raw == `""` && property.Type != "string" {
			continue
		}
		text, ok := coerce(value, property.Type)
		if !ok {
			return fmt.Errorf("invalid %s: it must be of type %s", name, property.Type)
		}
		if len(strict) > 1 {
			strict = append(strict, ',')
		}
		strict = fmt.Appendf(strict, "%q:%s", name, text)
	}
	return json.Unmarshal(append(strict, '}'), into)
}

// coerce returns a value as JSON of the type wanted.
func coerce(value gjson.Result, want string) (text string, ok bool) {
	plain := strings.TrimSpace(value.String())
	switch want {
	case "string":
		if value.Type == gjson.String {
			return value.Raw, true
		}
		return strconv.Quote(value.Raw), value.Type != gjson.JSON
	case "boolean":
		truth, err := strconv.ParseBool(plain)
		return strconv.FormatBool(truth), err == nil
	case "integer", "number":
		n, err := strconv.ParseFloat(plain, 64)
		if want == "integer" {
			n = max(min(math.Trunc(n), math.MaxInt32), math.MinInt32)
		}
		return strconv.FormatFloat(n, 'f', -1, 64), err == nil && !math.IsNaN(n) && !math.IsInf(n, 0)
	default:
		return coerceList(value)
	}
}

func coerceList(value gjson.Result) (text string, ok bool) {
	var inside []string
	if value.Type == gjson.String && !isCrowded([]byte(value.Str)) && json.Unmarshal([]byte(value.Str), &inside) == nil && inside != nil {
		value = gjson.Parse(value.Str)
	}
	var items []string
	for _, item := range value.Array() { // a single value is a list of one
		if item.Type == gjson.Null {
			continue
		}
		text, ok := coerce(item, "string")
		items = append(items, text)
		if !ok {
			return "", false
		}
	}
	return "[" + strings.Join(items, ",") + "]", true
}
