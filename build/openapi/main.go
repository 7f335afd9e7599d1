// Command openapi prints the API's description, for the front end's types.
package main

import (
	"log"
	"os"

	"lookout/backend/api"
)

func main() {
	document, err := api.OpenAPI()
	if err == nil {
		_, err = os.Stdout.Write(document)
	}
	if err != nil {
		log.Fatal(err)
	}
}
