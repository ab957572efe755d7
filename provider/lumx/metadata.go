package lumx

import (
	"fmt"
	"strings"

	"github.com/goccy/go-json"
)

func absent(raw json.RawMessage) bool { return len(raw) == 0 || string(raw) == "null" }

// reference follows a path into the metadata, which may be any JSON. A key may itself
// have dots in it.
func (r *reading) reference(metadata json.RawMessage, path []string) string {
	var fields map[string]json.RawMessage
	if absent(metadata) || json.Unmarshal(metadata, &fields) != nil {
		return ""
	}
	value, found := fields[strings.Join(path, ".")]
	if !found {
		if len(path) == 1 {
			return ""
		}
		return r.reference(fields[path[0]], path[1:])
	}
	var reference text
	if err := json.Unmarshal(value, &reference); err != nil {
		r.fail(fmt.Errorf("the reference in the metadata is %.40s, and not text or a number", value))
	}
	return r.key("the reference", reference)
}

// MetadataKeys lists the places in a transaction's metadata that reference_key could name.
func MetadataKeys(raw []byte) []string {
	var tx transaction
	_ = json.Unmarshal(raw, &tx) // an unreadable one has none to offer
	return append(leaves("", tx.Metadata), leaves("", tx.Request.Metadata)...)
}

func leaves(path string, value json.RawMessage) []string {
	var fields map[string]json.RawMessage
	if strings.Count(path, ".") > 4 || json.Unmarshal(value, &fields) != nil {
		return strings.Fields(strings.TrimPrefix(path, "."))
	}
	var keys []string
	for key, inner := range fields {
		keys = append(keys, leaves(path+"."+key, inner)...)
	}
	return keys
}
