//go:build e2e && phoenix

package e2e

import (
	"encoding/json"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"lookout/app/lab"
)

// servePhoenix leaves out Phoenix's gRPC receiver, which listens on every
// interface whatever PHOENIX_HOST says.
const servePhoenix = `
from phoenix.server.grpc_server import GrpcServer
start = GrpcServer.__init__
GrpcServer.__init__ = lambda self, *args, **options: start(self, *args, **{**options, "disabled": True})
from phoenix.server.main import main
main()`

// startPhoenix returns the address of a Phoenix that lasts as long as the test.
func startPhoenix(t *testing.T, l *lab.Lab) string {
	if os.Getenv("PHOENIX_PYTHON") == "" {
		t.Fatal("PHOENIX_PYTHON must name a Python that has arize-phoenix; see docs/tracing.md")
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	l.Must(err)
	l.Must(free.Close())
	_, port, _ := strings.Cut(free.Addr().String(), ":")
	phoenix := exec.CommandContext(t.Context(), os.Getenv("PHOENIX_PYTHON"), "-u", "-c", servePhoenix, "serve")
	phoenix.Env = []string{
		"HOME=" + l.Root, "PHOENIX_HOST=127.0.0.1", "PHOENIX_PORT=" + port, "PHOENIX_WORKING_DIR=" + t.TempDir(),
		"PHOENIX_TELEMETRY_ENABLED=false", "PHOENIX_ALLOW_EXTERNAL_RESOURCES=false", "PHOENIX_ALLOWED_SANDBOX_PROVIDERS=NONE",
	}
	var log strings.Builder
	phoenix.Stdout, phoenix.Stderr, phoenix.WaitDelay = &log, &log, time.Second
	l.Must(phoenix.Start())
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		_ = phoenix.Wait() // the end of the test kills it
	}()
	t.Cleanup(func() { <-exited })

	// Its first start can take minutes, longer than a lab waits for anything.
	for ticks := time.Tick(time.Second); ; {
		select {
		case <-exited:
			t.Fatalf("Phoenix ended:\n%s", log.String())
		case <-ticks:
		}
		if conn, err := net.Dial("tcp", free.Addr().String()); err == nil {
			l.Must(conn.Close())
			return "http://" + free.Addr().String()
		}
	}
}

func TestARunArrivesInPhoenix(t *testing.T) {
	l := lab.New(t, lab.Options{Scripts: lab.Scripts{"unproven": {editCode, claimPass}}})
	address := startPhoenix(t, l)
	for key, value := range map[string]string{"otlp.endpoint": address, "otlp.content": "true"} {
		l.Lookout("config", "set", key, value).OK()
	}
	l.Lookout("config", "set", "otlp.enabled", "true").OK()
	l.Ask("unproven")

	type span struct {
		Name       string
		Kind       string `json:"span_kind"`
		Status     string `json:"status_code"`
		Attributes map[string]any
		Events     []struct{ Attributes map[string]any }
	}
	var page struct{ Data []span }
	fetch := func() bool {
		response, err := http.Get(address + "/v1/projects/default/spans")
		if err != nil {
			return false
		}
		defer response.Body.Close()
		return json.NewDecoder(response.Body).Decode(&page) == nil
	}
	l.Eventually("Phoenix has the run's four spans", func() bool { return fetch() && len(page.Data) == 4 })

	spans := map[string]span{}
	for _, s := range page.Data {
		spans[s.Kind] = s
		t.Logf("%-5s %-5s %s %v", s.Kind, s.Status, s.Name, s.Attributes)
	}
	root := spans["AGENT"]
	if root.Status != "ERROR" || root.Attributes["lookout.run.id"] != l.LastRun().ID || root.Attributes["lookout.verdict"] != "flagged" ||
		len(root.Events) == 0 || root.Events[0].Attributes["gen_ai.evaluation.name"] != "claim-unproven" {
		t.Errorf("the run's span: %+v", root)
	}
	if spans["LLM"].Attributes["llm.token_count.prompt"] != 1000.0 || spans["TOOL"].Attributes["tool.name"] != "write_file" {
		t.Errorf("Phoenix did not understand the model call or the tool call: %+v", spans)
	}
}
