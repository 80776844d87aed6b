package wait

import (
	"context"
	"sync"
)

type warnedKey struct{}

// withWarned gives a context its set of topics, unless it has one.
func withWarned(ctx context.Context) context.Context {
	if ctx.Value(warnedKey{}) != nil {
		return ctx
	}
	return context.WithValue(ctx, warnedKey{}, &sync.Map{})
}

// Warn tells the user of a limitation that the work goes on in spite of, through
// the log that With gave the context. It does so once for each topic.
func Warn(ctx context.Context, topic, message string) {
	l, _ := ctx.Value(limitKey{}).(Limit)
	if l.Log == nil {
		return
	}
	if _, told := ctx.Value(warnedKey{}).(*sync.Map).LoadOrStore(topic, true); !told {
		l.Log.Warn(message)
	}
}
