package settings

// RTK steers the rewriting of terminal commands.
type RTK struct{}

func defaultRTK() RTK { return RTK{} }
