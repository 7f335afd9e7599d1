package settings

// OTLP steers the export of runs as traces. A collector's credentials are
// secrets, and live in OTEL_EXPORTER_OTLP_HEADERS.
type OTLP struct {
	Enabled  bool   `yaml:"enabled" doc:"Send each finished run to an OpenTelemetry collector as a trace."`
	Endpoint string `yaml:"endpoint" doc:"The collector's OTLP/HTTP address, such as http://localhost:4318. Empty follows OTEL_EXPORTER_OTLP_ENDPOINT."`
	Content  bool   `yaml:"content" doc:"Also send the redacted previews of prompts, answers, arguments and results."`
}

func defaultOTLP() OTLP { return OTLP{} }
