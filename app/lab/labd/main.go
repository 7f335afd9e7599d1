// Command labd lends a lab to the browser tests. It reads lab.Options as JSON,
// prints the lab.Site as one line of JSON, and clears up when its input ends.
package main

import (
	"encoding/json"
	"errors"
	"io"
	"log"
	"os"

	"lookout/app/lab"
)

func main() {
	if err := lend(); err != nil {
		log.Fatal(err)
	}
}

func lend() error {
	var opts lab.Options
	if err := json.NewDecoder(os.Stdin).Decode(&opts); err != nil {
		return err
	}
	site, err := lab.Open(opts)
	if err != nil {
		return err
	}
	if err = json.NewEncoder(os.Stdout).Encode(site); err == nil {
		_, err = io.Copy(io.Discard, os.Stdin)
	}
	return errors.Join(err, site.Close())
}
