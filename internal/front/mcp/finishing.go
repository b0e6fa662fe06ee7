package mcp

import (
	"context"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/relic-sync/relic-sync/internal/app/deadline"
)

// finishing is a transport whose input ends only when its requests are answered, since the SDK cancels those that are not.
type finishing struct{ sdk.Transport }

func (f finishing) Connect(ctx context.Context) (sdk.Connection, error) {
	inner, err := f.Transport.Connect(ctx)
	open, closed := context.WithCancel(ctx)
	return &connection{Connection: inner, open: open, closed: closed, isWanted: map[jsonrpc.ID]bool{}}, err
}

type connection struct {
	sdk.Connection
	open       context.Context
	closed     context.CancelFunc
	unanswered sync.WaitGroup

	mu sync.Mutex
	// isWanted has each unanswered request, and is false once the client has cancelled it.
	isWanted map[jsonrpc.ID]bool
}

func (c *connection) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	if err != nil {
		_, _ = deadline.Within(c.open, answerTime+time.Second, func() (bool, error) { c.unanswered.Wait(); return true, nil })
	} else if request, is := message.(*jsonrpc.Request); is && request.IsCall() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if _, isKnown := c.isWanted[request.ID]; !isKnown {
			c.isWanted[request.ID] = true
			c.unanswered.Add(1)
		}
	}
	return message, err
}

func (c *connection) Write(ctx context.Context, message jsonrpc.Message) error {
	if response, is := message.(*jsonrpc.Response); is {
		c.mu.Lock()
		isWanted, isKnown := c.isWanted[response.ID]
		delete(c.isWanted, response.ID)
		c.mu.Unlock()
		if isKnown {
			defer c.unanswered.Done()
			if !isWanted {
				return nil
			}
		}
	}
	err := c.Connection.Write(ctx, message)
	if err != nil {
		c.closed() // No other answer can arrive either.
	}
	return err
}

// DropResponse is how the SDK says that a request was cancelled, and so gets no answer.
func (c *connection) DropResponse(id jsonrpc.ID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.isWanted[id] {
		c.isWanted[id] = false
	}
}

func (c *connection) Close() error {
	c.closed()
	return c.Connection.Close()
}
