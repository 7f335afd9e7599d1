package settings

// Jev is the connection to Jev, without its key, which lives in the profile's
// .env. Jev is off while Backend is empty.
type Jev struct {
	Backend         string  `yaml:"backend" was:"jev.connection.backend" enum:",typesafe,cloudflare" doc:"Who is asked and billed. Empty means that Jev is off."`
	Model           string  `yaml:"model" was:"jev.connection.model" doc:"The model to ask for. Empty means the backend's default."`
	AccountID       string  `yaml:"account_id" was:"jev.connection.account_id" doc:"The Cloudflare account, as 32 hexadecimal digits."`
	GatewayID       string  `yaml:"gateway_id" was:"jev.connection.gateway_id" doc:"The Cloudflare AI Gateway. Empty means the account's default one."`
	Timeout         float64 `yaml:"timeout" was:"jev.connection.timeout" min:"1" max:"120" doc:"How many seconds one whole request may take."`
	ReviewThreshold float64 `yaml:"review_threshold" min:"0" max:"1" doc:"Mark answers less certain than this for review: above 0.5 and below 1, or 0 for no marks."`
}

func defaultJev() Jev { return Jev{Timeout: 30} }
