package jev

import (
	"bytes"
	"encoding/json"
	"errors"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

const maxDepth = 64

// parseObject reads a JSON object that has only one reading: valid UTF-8, no
// repeated key and bounded depth. Unlike a Go map, the result keeps key order.
func parseObject(data []byte) (gjson.Result, error) {
	if !utf8.Valid(data) || !json.Valid(data) {
		return gjson.Result{}, errors.New("it is not valid JSON")
	}
	value := gjson.ParseBytes(bytes.TrimSpace(data))
	if !value.IsObject() {
		return gjson.Result{}, errors.New("it is not a JSON object")
	}
	return value, checkNesting(value, 1)
}

func checkNesting(value gjson.Result, depth int) error {
	if value.Type != gjson.JSON {
		return nil
	}
	if depth > maxDepth {
		return errors.New("it is nested more than 64 levels deep")
	}
	seen := map[string]bool{}
	for key, child := range value.ForEach {
		if value.IsObject() {
			if seen[key.Str] {
				return errors.New("an object in it has the same key twice")
			}
			seen[key.Str] = true
		}
		if err := checkNesting(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// absent reports whether a member is missing or null.
func absent(value gjson.Result) bool { return value.Type == gjson.Null }
