package settings

// Advisor steers what the router learns.
type Advisor struct {
	LearnArgs    bool `yaml:"learn_args" doc:"Learn words from the arguments of successful calls. RARIFLAT_LEARN_ARGS overrides it."`
	LearnPrompts bool `yaml:"learn_prompts" doc:"Learn words from the prompts that led to successful calls."`
	Verbose      bool `yaml:"verbose" doc:"Write the characters' lines to the log. RARIFLAT_VERBOSE overrides it."`
}

func defaultAdvisor() Advisor { return Advisor{LearnArgs: true, LearnPrompts: true} }
