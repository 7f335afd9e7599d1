package verdict

import "slices"

// RestsOnBaseline reports whether the named rule compares a run with its job's
// past, so that accepting a new normal answers it.
func RestsOnBaseline(name string) bool {
	return slices.ContainsFunc(rules, func(r Rule) bool { return r.Name == name && r.needs&aBaseline != 0 })
}
