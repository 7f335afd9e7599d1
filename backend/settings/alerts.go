package settings

// Alerts says when and where alerts are raised.
type Alerts struct{}

func defaultAlerts() Alerts { return Alerts{} }
