package instance

import "testing"

func TestASecondStartReachesTheFirst(t *testing.T) {
	dir := t.TempDir()
	first, err := Claim(dir)
	if first == nil {
		t.Fatal(err)
	}
	if second, err := Claim(dir); second != nil || err != nil {
		t.Fatalf("a second claim gave %v, %v", second, err)
	}

	shown := make(chan string)
	go first.Serve(t.Context(), func(route string) { shown <- route })
	for _, route := range []string{"/runs/1", ""} {
		if err := Ask(dir, route); err != nil {
			t.Fatal(err)
		}
		if got := <-shown; got != route {
			t.Errorf("got %q, want %q", got, route)
		}
	}

	first.Release()
	next, err := Claim(dir)
	if next == nil {
		t.Fatalf("after the release: %v", err)
	}
	next.Release()
}
