package settings

// Advisor steers what the router learns.
type Advisor struct{}

func defaultAdvisor() Advisor { return Advisor{} }
