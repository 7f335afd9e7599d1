package link

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"lookout/app/client"
)

func TestACoreThatCannotStartIsRetriedEverMoreSlowlyAndExplained(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		var attempts []int
		l := New(func(context.Context) (*client.Client, error) {
			attempts = append(attempts, int(time.Since(start).Seconds()))
			return nil, errors.New("the database is from a newer version")
		})
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Second)
		defer cancel()
		l.Follow(ctx, "", func(up bool) {
			if up {
				t.Error("the link was reported up")
			}
		}, nil)
		if want := []int{0, 1, 3, 7, 15, 30, 45}; !slices.Equal(attempts, want) {
			t.Errorf("tried at seconds %v, want %v", attempts, want)
		}

		answer := httptest.NewRecorder()
		l.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/api/runs", nil))
		if answer.Code != http.StatusBadGateway || !strings.Contains(answer.Body.String(), "newer version") {
			t.Errorf("got %d %s", answer.Code, answer.Body)
		}
	})
}
