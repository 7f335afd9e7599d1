package settings

// OTLP steers the export of runs as traces.
type OTLP struct{}

func defaultOTLP() OTLP { return OTLP{} }
