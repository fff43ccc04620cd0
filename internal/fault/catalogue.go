package fault

import (
	"net/http"
	"slices"
)

// Common is a fault that operators often meet.
type Common struct {
	Step
	// Cause is what `explain` calls it in a log.
	Cause string
	Tags  Tag
}

// Tag is a set of the uses of a common fault.
type Tag int

// The uses. The first four are the fault tables.
const (
	OfSend Tag = 1 << iota
	OfReply
	OfCall
	OfTurn
	ChatOutage  // a duration given to `tune` stands for these on a chat channel,
	ModelOutage // and for these on a model provider
	Lockout     // the account is at fault, and only another provider helps

	chat  = OfSend | OfReply | ChatOutage
	model = OfCall | OfTurn | ModelOutage
)

// Overload is the fault that stands for a model provider being down.
var Overload = HTTP(529)

var rateLimit = HTTP(http.StatusTooManyRequests)

var catalogue = []Common{
	// A reply's table is of outages, in which a bare 429 gains a hint and so is another fault.
	{rateLimit, "rate-limit", chat&^OfReply | model},
	{Step{Answer: Answer{Status: http.StatusTooManyRequests, Seconds: new(45.0)}}, "rate-limit", OfSend | OfReply},
	{rateLimit.WithHeader(RetryAfterHeader, "30"), "rate-limit", model},
	{rateLimit.WithHeader(RetryAfterHeader, "120"), "rate-limit", OfCall | OfTurn},
	{HTTP(500), "server-error", chat | model&^OfCall},
	{HTTP(502), "server-error", chat},
	{HTTP(503), "server-error", chat | model},
	{Overload, "overloaded", model},
	{Named(Reset), "network", chat | model},
	{Named(Refused), "network", chat},
	{Named(NotFound), "network", chat},
	{Named(SocketClosed), "network", chat},
	{Named(Timeout), "timeout", chat | model&^OfCall},
	{Named(ConnectTimeout), "network", chat},
	{HTTP(401), "key-refused", OfTurn},
	{HTTP(402), "billing", OfTurn | Lockout},
	{Step{Answer: Answer{Status: http.StatusPaymentRequired, After: AfterTool}}, "billing", OfTurn},
}

// Catalogue returns the common faults that have a tag.
func Catalogue(tag Tag) []Common {
	return slices.DeleteFunc(slices.Clone(catalogue), func(c Common) bool { return c.Tags&tag == 0 })
}
