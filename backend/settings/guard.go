package settings

// Guard switches the guardrails.
type Guard struct{}

func defaultGuard() Guard { return Guard{} }
