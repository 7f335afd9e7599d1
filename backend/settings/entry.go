package settings

import (
	"cmp"
	"reflect"
)

// Kind is the type of a setting's value.
type Kind string

// The kinds of setting.
const (
	KindBool     Kind = "bool"
	KindInt      Kind = "int"
	KindFloat    Kind = "float"
	KindString   Kind = "string"
	KindDuration Kind = "duration"
	KindList     Kind = "list"
	KindMap      Kind = "map"
)

// Source says where a value comes from.
type Source string

// The sources, weakest first.
const (
	SourceDefault Source = "default"
	SourceHermes  Source = "hermes"  // Hermes's config.yaml, or an original plugin's state
	SourceFile    Source = "file"    // settings.yaml, for all profiles
	SourceProfile Source = "profile" // settings.yaml, for this profile
)

// Entry describes one setting and its value, for a list or a form.
type Entry struct {
	Key     string   `json:"key"`
	Kind    Kind     `json:"kind" enum:"bool,int,float,string,duration,list,map"`
	Value   any      `json:"value"`
	Text    string   `json:"text" doc:"The value as one would type it."`
	Default string   `json:"default" doc:"The built-in value as one would type it."`
	Source  Source   `json:"source" enum:"default,hermes,file,profile"`
	Doc     string   `json:"doc"`
	Min     *float64 `json:"min,omitempty"`
	Max     *float64 `json:"max,omitempty"`
	Choices []string `json:"choices,omitempty"`
}

// List returns every setting as it applies to a profile, in declared order.
func (f *File) List(profile string) []Entry {
	v := f.view(profile)
	entries := make([]Entry, len(fields()))
	for i, field := range fields() {
		entries[i] = v.entry(field)
	}
	return entries
}

// Get returns one setting as it applies to a profile. Its error is an *InputError.
func (f *File) Get(profile, key string) (Entry, error) {
	at, err := f.slot(profile, key)
	if err != nil {
		return Entry{}, err
	}
	return f.view(profile).entry(at.field), nil
}

func (v *view) entry(f *field) Entry {
	value := f.in(&v.settings)
	return Entry{
		Key:     f.key,
		Kind:    f.kind(),
		Value:   plain(value),
		Text:    textOf(value),
		Default: textOf(f.in(new(Default()))),
		Source:  cmp.Or(v.sources[f], SourceDefault),
		Doc:     f.tag.Get("doc"),
		Min:     f.bound("min"),
		Max:     f.bound("max"),
		Choices: f.choices(),
	}
}

// plain returns v as maps, lists and scalars under the names of the file.
func plain(v reflect.Value) any {
	var value any
	_ = nodeOf(v.Interface()).Decode(&value) // what yaml has just encoded, it decodes
	return value
}
