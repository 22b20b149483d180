package llm

import "time"

// SetClock replaces the breaker's clock.
func (c *Client) SetClock(now func() time.Time) { c.breaker.now = now }
