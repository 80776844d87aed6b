// Package parallel is the program's worker pool.
package parallel

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Network is the number of workers for work that mostly waits for a server. An
// OpenSSH server starts to drop connections when more than ten sign in at once.
const Network = 10

// CPUs is the number of workers for work that keeps a processor busy.
func CPUs() int { return runtime.GOMAXPROCS(0) }

// Each calls do for 0 to n-1 on at most that many workers, and starts no call
// after one has failed or ctx is done. It returns the error of the lowest index
// that failed, so that the outcome does not depend on scheduling.
func Each(ctx context.Context, workers, n int, do func(i int) error) error {
	var (
		running sync.WaitGroup
		next    atomic.Int64
		failed  atomic.Bool
	)
	errs := make([]error, n)
	for range min(workers, n) {
		running.Go(func() {
			for !failed.Load() && ctx.Err() == nil {
				i := int(next.Add(1)) - 1
				if i >= n {
					return
				}
				if errs[i] = do(i); errs[i] != nil {
					failed.Store(true)
				}
			}
		})
	}
	running.Wait()
	return cmp.Or(cmp.Or(errs...), ctx.Err())
}
