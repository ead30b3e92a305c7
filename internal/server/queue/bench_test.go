package queue_test

import (
	"fmt"
	"testing"

	"github.com/syncmend/syncmend/internal/server/database/dbtest"
	"github.com/syncmend/syncmend/internal/server/queue"
)

// BenchmarkSubmit is the cost of a delivery that has a commit to itself and makes a new job.
func BenchmarkSubmit(b *testing.B) {
	q, err := queue.New(dbtest.Open(b, dbtest.SQLite(b)), queue.Options{MaxWaiting: 1 << 30})
	for i := 0; b.Loop() && err == nil; i++ {
		_, err = q.Submit(b.Context(), event(fmt.Sprint(i), fmt.Sprint(i)))
	}
	if err != nil {
		b.Fatal(err)
	}
}
