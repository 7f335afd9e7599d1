package settings

// Jev is the connection to Jev, without its key.
type Jev struct{}

func defaultJev() Jev { return Jev{} }
