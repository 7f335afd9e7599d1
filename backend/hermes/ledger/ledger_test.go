package ledger

import (
	"database/sql"
	"os"
	"path/filepath"
	"testing"
)

// write makes a database in WAL mode, as Hermes does, and leaves it open.
func write(t *testing.T, statements string) (Database, *sql.DB) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "an odd #name%")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(dir, "hermes.db")
	db, err := sql.Open("sqlite", path)
	if err == nil {
		t.Cleanup(func() { db.Close() })
		_, err = db.Exec("PRAGMA journal_mode=WAL;" + statements)
	}
	if err != nil {
		t.Fatal(err)
	}
	return Database(path), db
}

func TestExecutionsAreReadWithAndWithoutAWriterAndLeaveNoFile(t *testing.T) {
	d, writer := write(t, `
		CREATE TABLE executions (job_id, source, status, claimed_at, started_at, finished_at, error);
		INSERT INTO executions VALUES
			('a', 'builtin', 'failed', '2026-03-02T09:00:00+01:00', '2026-03-02T09:00:01+01:00', '2026-03-02T09:00:09+01:00', 'boom'),
			('a', 'direct', 'claimed', '2026-03-02T10:00:00+01:00', NULL, NULL, NULL)`)
	for range 2 {
		got, err := d.Executions(t.Context())
		if err != nil || len(got) != 2 || got[0].Error != "boom" || got[0].Manual || !got[1].Manual || !got[1].EndedAt.IsZero() {
			t.Fatalf("got %+v, %v", got, err)
		}
		writer.Close()
	}
	if files, _ := os.ReadDir(filepath.Dir(string(d))); len(files) != 1 {
		t.Errorf("the folder now holds %v", files)
	}
}

func TestLastModelCall(t *testing.T) {
	const messages = `CREATE TABLE messages (id INTEGER PRIMARY KEY, timestamp, finish_reason);
		INSERT INTO messages VALUES (1, 100, 'stop'), (2, 900, NULL);`
	const usage = `CREATE TABLE session_model_usage (task, api_call_count, last_seen);
		INSERT INTO session_model_usage VALUES ('', 2, 200), ('title', 1, 800)`
	for statements, want := range map[string]int64{messages: 100, messages + usage: 200} {
		d, _ := write(t, statements)
		if at, err := d.LastModelCall(t.Context()); err != nil || at.Unix() != want {
			t.Errorf("got %d, %v; want %d", at.Unix(), err, want)
		}
	}
}
