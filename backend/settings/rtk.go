package settings

// RTK steers the rewriting of terminal commands.
type RTK struct {
	Enabled bool     `yaml:"enabled" doc:"Run terminal commands through rtk, which shortens their output."`
	Skip    []string `yaml:"skip" doc:"Commands to leave alone: leading words such as 'git diff', or patterns with * and ?."`
}

func defaultRTK() RTK { return RTK{} }
