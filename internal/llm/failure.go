package llm

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"sync"
	"time"
)

// Class says what kind of failure a call met, whatever the provider.
type Class string

// The classes. Chat has already retried the first two.
const (
	Unavailable  Class = "unavailable"
	RateLimited  Class = "rate_limited"
	Timeout      Class = "timeout"
	Unauthorized Class = "unauthorized"
	// Refused is a request that will never do: an unknown model, a prompt too long, tools that it cannot use.
	Refused Class = "refused"
	// BadReply is an answer that is empty, cut short, or not what the schema asks.
	BadReply Class = "bad_reply"
	// BreakerOpen is a call that was not made, as those before it failed.
	BreakerOpen Class = "breaker_open"
)

// Error is a failed call.
type Error struct {
	Class      Class
	Detail     string
	retryAfter *time.Duration
}

func (e *Error) Error() string { return e.Detail }

func fail(class Class, format string, args ...any) *Error {
	return &Error{Class: class, Detail: fmt.Sprintf(format, args...)}
}

// ClassOf gives the class of a failed call, and nothing for any other error.
func ClassOf(err error) Class {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Class
	}
	return ""
}

func classify(err error) error {
	if web, ok := errors.AsType[*url.Error](err); ok {
		err = web.Err // the outer error quotes the URL, which may hold a key
	}
	switch {
	case ClassOf(err) != "" || errors.Is(err, context.Canceled):
		return err
	case errors.Is(err, context.DeadlineExceeded):
		return fail(Timeout, "no answer came in time; use a faster model, or a longer timeout")
	}
	return fail(Unavailable, "%s; check that the server runs at the profile's address", complaint(err.Error()))
}

const (
	breakerFailures = 3
	breakerPause    = 30 * time.Second
)

// breaker spares callers the wait for a server that is down. After each pause it lets one call try.
type breaker struct {
	now func() time.Time

	mu       sync.Mutex
	failures int
	last     error
	until    time.Time
}

func (b *breaker) admit() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.failures < breakerFailures {
		return nil
	}
	if b.now().Before(b.until) {
		return fail(BreakerOpen, "it is not called for %s after %d failures in a row; the last: %v", breakerPause, breakerFailures, b.last)
	}
	b.until = b.now().Add(breakerPause)
	return nil
}

// note counts only the server's failures: one caller's bad request must not shut out the rest.
func (b *breaker) note(err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch class := ClassOf(err); {
	case class == Unavailable || class == RateLimited || class == Timeout:
		b.failures, b.last, b.until = b.failures+1, err, b.now().Add(breakerPause)
	case !errors.Is(err, context.Canceled):
		b.failures = 0
	}
}
